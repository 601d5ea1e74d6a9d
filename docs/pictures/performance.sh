#!/bin/bash
# Draws docs/performance.svg from the output of `airlock bench --peer --json` on standard input.
set -euo pipefail

jq -r '
    ["KVM, port write", .peer.port.kvm, "kvm"],
    (.round_trips[] | select(.path == "port") |
        ["Airlock, port write, \(.defence)", .instructions, "airlock"]),
    ["KVM, CPUID", .peer.cpuid.kvm, "kvm"],
    ["Airlock, CPUID", .peer.cpuid.airlock, "airlock"]
    | @tsv' | awk -F'\t' '
    { name[NR] = $1; value[NR] = $2; who[NR] = $3; if ($2 > most) most = $2 }
    END {
        left = 220; span = 440; step = 28; top = 40
        printf "<svg xmlns=\"http://www.w3.org/2000/svg\" width=\"720\" height=\"%d\" ", top + NR * step + 8
        print "font-family=\"sans-serif\" font-size=\"14\">"
        print "<rect width=\"100%\" height=\"100%\" fill=\"white\"/>"
        print "<text x=\"10\" y=\"22\" font-weight=\"bold\">Instructions in one round trip (observed)</text>"
        for (i = 1; i <= NR; i++) {
            y = top + (i - 1) * step
            width = span * value[i] / most
            note = name[i] ~ /ibpb/ ? ", with IBPB counted as one instruction" : ""
            printf "<text x=\"%d\" y=\"%d\" text-anchor=\"end\">%s</text>\n", left - 8, y + 15, name[i]
            printf "<rect x=\"%d\" y=\"%d\" width=\"%.1f\" height=\"20\" fill=\"%s\"/>\n", left, y, width,
                who[i] == "kvm" ? "#999999" : "#1f5fa8"
            printf "<text x=\"%.1f\" y=\"%d\">%d%s</text>\n", left + width + 6, y + 15, value[i], note
        }
        print "</svg>"
    }'
