#!/usr/bin/env bats
# Every file of a run, and the lab itself, may have an awkward name.
# shellcheck disable=SC2154 # bats sets $stderr

load common

@test "paths may hold spaces, commas and quotes, and start with a dash" {
    local folder="$BATS_TEST_TMPDIR/-a b,c=\"d\" 'e'" guest=$GUESTS/multiboot.elf port=$BUILT
    local trace=() checksum
    engine_can x86 || port=$BUILT/arm64 guest=$BUILT/arm64/guests/hello.elf
    ! engine_can traces || trace=(--trace '-the "trace", 1')
    mkdir "$folder"
    cd "$folder"
    cp "$AIRLOCK" .
    ln -s "$BUILT"/{BOOTX64.EFI,*.elf,*.so,arm64,nested,lines} .
    cp "$guest" './-my "guest", 1.elf'
    cp "$port/vmm.elf" "./-it's, a vmm"
    echo 'a module' | tee './-#1, module' | sum >summed
    read -r checksum _ <summed

    TMPDIR=$folder run -0 --separate-stderr ./airlock run --engine "$ENGINE" --mem 8 \
        --timeout "$BOOT_TIMEOUT" --vmm "-it's, a vmm" --initrd '-#1, module' --cmdline mem=8 \
        "${trace[@]}" -- '-my "guest", 1.elf' </dev/null
    assert_contains "$stderr" 'the guest exited with status 0'
    ! engine_can x86 || assert_line "$output" "module: 9 bytes, sum $((10#$checksum))"
    engine_can traces || return 0

    TMPDIR=$folder run -0 ./airlock replay --html '-the "page", 1' -- "${trace[1]}"
    grep -q '</script>' './-the "page", 1'
}
