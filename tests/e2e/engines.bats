#!/usr/bin/env bats
# The table of engines' abilities, and the lint check that keeps their names out of other tests.
# shellcheck disable=SC2016 # these are texts for another shell

load common

# on ENGINE SHELL_CODE
on() {
    ENGINE=$1 bash -c 'source "$0"; skip() { echo "skip $1"; }; '"$2" "$ROOT/tests/e2e/engines.bash"
}

@test "a test runs where the engine is able, and else skips with the reason" {
    assert_equal "$(on bochs 'needs spec-ctrl; echo ran')" ran
    assert_equal "$(on qemu 'needs spec-ctrl')" 'skip not on qemu: its emulated CPU has no SPEC_CTRL'
}

@test "an unknown engine or ability ends the test, even in a condition" {
    run -2 on qmeu 'engine_can vmx || echo no'
    assert_contains "$output" '"qmeu"'
    local typo=vxm
    run -2 on qemu "needs $typo"
    assert_lacks "$output" skip
}

@test "lint refuses each way of choosing by name, and an unknown ability" {
    local line
    cd "$BATS_TEST_TMPDIR"
    for line in '[[ @ == qemu ]]' '[ qemu != "@" ]' '[[ $name/@ =~ svm ]]' 'case @ in' \
        'test "@" = qemu' 'echo "${%/-svm}"' 'grep -q svm <<<"@"' 'true && + vxm'; do
        sed 's/@/$%/; s/%/ENGINE/; s/+/needs/' <<<$'\n'"$line" >made-up.bats
        run -1 "$ROOT/tests/lint/engines.sh" made-up.bats
        assert_contains "$output" made-up.bats:2:
    done
}
