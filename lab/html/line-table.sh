#!/bin/bash
# Usage, in the source tree: line-table.sh ELF CODE_ID [PREFIX OF THE CROSS TOOLS]
#
# Prints which source line each address of a program comes from, and those sources as they are now.
# So the visual replay needs no source tree, and a later edit cannot make it show a wrong line.
#
#   airlock-lines 1 CODE_ID
#   @ADDRESS LINE [FUNCTION FILE]  up to the next address. Line 0 is a gap; absent names repeat
#   =FILE                          followed by its lines, each after a |
set -euo pipefail
export LC_ALL=C

echo "airlock-lines 1 $2"

# readelf warns of NASM's padding in a section that is not needed here.
readelf --wide --debug-dump=decodedline "$1" 2>/dev/null | awk '$3 ~ /^0x/ { print $3 }' | sort -u |
    "${3-}addr2line" --addresses --functions --exe "$1" | paste - - - | sort |
    LOGICAL=$PWD/ PHYSICAL=$(pwd -P)/ awk -F '\t' '
    function without(prefix, text) {
        return index(text, prefix) == 1 ? substr(text, length(prefix) + 1) : text
    }
    {
        sub(/ \(discriminator [0-9]+\)$/, "", $3)
        match($3, /:[^:]*$/)
        line = substr($3, RSTART + 1) + 0
        file = without(ENVIRON["PHYSICAL"], without(ENVIRON["LOGICAL"], substr($3, 1, RSTART - 1)))
        sub(/^.*\/\//, "", file) # NASM puts the folder in front of the path
        sub(/^(\.\/)+/, "", file)

        # A label inside a NASM macro, such as ..@4.again, says nothing to a reader.
        if ($2 !~ /^\.\.@/)
            name = $2
        known = line > 0 && file !~ /^[\/?]|</
        line = known ? line : 0
        names = known ? " " name " " file : last_names
        sub(/^0x0*/, "", $1)
        if (line != last_line || names != last_names)
            print "@" $1 " " line (names != last_names ? names : "")
        last_line = line
        last_names = names
        if (known && !seen[file]++)
            files[++count] = file
    }
    END {
        for (i = 1; i <= count; i++) {
            print "=" files[i]
            while ((getline text <files[i]) > 0)
                print "|" text
            close(files[i])
        }
    }'
