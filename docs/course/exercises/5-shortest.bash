# Find the shortest clear that works
# shellcheck disable=SC2034,SC2154 # shared with course.sh

FILES=(lib/policy/defences.c)
LONG_ROW='"bhb-long".*\.bhb_outer = [0-9]+, \.bhb_inner = [0-9]+'

# The real code is the starting point, as long as the counts are where the lesson says.
start() {
    line_of "${FILES[0]}" "$LONG_ROW" >/dev/null
}

# inner_for BRANCHES: the least inner count that takes as many, if the outer count is 1.
inner_for() {
    echo $((($1 - 3) / 2))
}

# The answer moves with the compiler, so it is worked out from a run of the short clear.
solve() {
    local needed row
    "$PROGRAM" run attacker --cmdline training=history --trace "$draft/short.trace" \
        --append 'profile=alderlake flush=bhb-short' </dev/null &>"$draft/log" ||
        stop "$(<"$draft/log")"
    needed=$("$PROGRAM" replay "$draft/short.trace" --json |
        jq '.checks[0].clear_branches.min + .cells[0].guest_branches_left.max')
    row=$(grep -E "$LONG_ROW" "${FILES[0]}" |
        sed -E "s/(bhb_outer =) [0-9]+/\1 1/; s/(bhb_inner =) [0-9]+/\1 $(inner_for "$needed")/")
    replace_line "${FILES[0]}" "$LONG_ROW" <<<"$row"
}

grade() {
    local branches inner most=255

    boot "$(attack alderlake history flush=bhb-long)"
    expect_clean_end 'the attacker runs to its end' 'Each count must be from 1 to 255.'
    branches=$(figure '.checks[0].clear_branches.max // 0')
    expect_verdict 1 blocked "a clear of $branches branches stops history training on alderlake" \
        "Of the guest's branches, $(figure '.cells[0].guest_branches_left.max') are still in the
        history. Each further branch of yours pushes one out."

    # Every sequence takes an even number.
    inner=$(inner_for $((branches - 2)))
    mv "$work/check.trace" "$work/check.yours"
    boot "$(attack alderlake history "flush=bhb-long bhb_counts=1,$((inner < most ? inner : most))")"
    mv "$work/check.yours" "$work/check.trace"
    expect_verdict 1 steered 'no shorter clear does' \
        "Fewer than $branches branches block it too. The path from the exit to the victim does some
        of the work: add the short clear's 62 to the guest branches that it leaves, and find N and
        M with 2NM + 2N + 2 just that large."
}
