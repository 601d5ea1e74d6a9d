# Pay for fewer flushes
# shellcheck disable=SC2034,SC2154 # shared with course.sh

FILES=(guest/bench.c)

start() {
    replace_between guest/bench.c 'MARK\(begin\).*LAB_LAP_RING' 'MARK\(end\).*LAB_LAP_RING' <<'END'
    /* EXERCISE: send the same words, 0 to word_count - 1, through `ring` instead. */
    (void)ring_head;
    send_by_port(SINK_WORD);
END
}

# in_lap PATTERN: how many lines of the trace match, between the two marks of send_ring.
in_lap() {
    awk -v wanted="$1" '$3 == "lap" { inside = $4 == 4 } inside && $0 ~ wanted { count++ }
                        END { print count + 0 }' "$work/check.trace"
}

grade() {
    local words=512 most=2 trips exits

    boot "guest=build/guests/bench.elf mem=4 cmdline=\"work=throughput words=$words\" flush=bhb-long"
    expect_clean_end 'the VMM receives every word, in order' \
        'Word number i goes into ring[i % SINK_RING_WORDS], and SINK_RING_HEAD takes the count of
        all words so far. Store the words before that write; the compiler needs a barrier there.'
    expect_checker 1 'each trip to ring 3 still has its flush' \
        'Leave the hypervisor as it is: the saving has to come from fewer trips.'
    trips=$(in_lap 'mode host-user$')
    exits=$(in_lap 'mode guest-')
    expect "observed: $words words take at most $most trips to ring 3" "$trips > 0 and $trips <= $most" \
        'Each write to SINK_WORD is a trip, and each trip pays for a clear. Put BATCH_WORDS words
        into the ring for each write to SINK_RING_HEAD, between the two marks.' "they took $trips"
    expect "observed: and at most $most exits" "$exits <= $most" \
        'Collected writes save the flushes, but each still exits. Use the ring.' "they took $exits"
}
