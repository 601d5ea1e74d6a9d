#!/usr/bin/env bats
# Everything that the command line does without booting.
# shellcheck disable=SC2154 # bats sets $stderr

load common
load saved

IBPB='Mitigation: IBPB before exit to userspace'
CLEAR='Mitigation: Clear BHB before exit to userspace'

setup() {
    cd "$BATS_TEST_TMPDIR" || return
}

# refused CAUSE ARGUMENT...
refused() {
    run --separate-stderr "$AIRLOCK" "${@:2}" </dev/null
    assert_contains "$stderr" "$1"
    assert_equal "$status" 2
    assert_equal "$output" ''
}

# policy_says STATUS DEFENCE ARGUMENT...
policy_says() {
    run -0 --separate-stderr "$AIRLOCK" policy "${@:3}"
    assert_equal "${lines[0]}" "$1"
    assert_line "$output" "Flush before ring 3: +$2"
}

# with_only PROGRAMS ARGUMENT...: runs airlock with no other programs on its PATH.
with_only() {
    local program
    mkdir -p bin
    for program in $1; do
        ln -sf "$(command -v "$program")" bin/
    done
    run env PATH="$PWD/bin" "$AIRLOCK" "${@:2}" </dev/null
}

@test "--help lists the commands, and each has its own" {
    local command overview
    overview=$("$AIRLOCK" --help)
    for command in demo run replay policy doctor; do
        assert_line "$overview" " +$command +[A-Z].*"
        run -0 --separate-stderr "$AIRLOCK" "$command" --help
        assert_contains "${lines[0]}" "Usage: airlock $command"
        assert_equal "$stderr" ''
    done
}

@test "a command's help lists its own flags only" {
    run -0 "$AIRLOCK" replay --help
    assert_contains "$output" --json
    assert_lacks "$output" --initrd
}

@test "policy: each profile's status comes first" {
    policy_says "$IBPB" ibpb --profile skylake
    policy_says 'Not affected' none --profile icelake
    policy_says "$CLEAR" bhb-long --profile alderlake
    policy_says "$IBPB" ibpb --profile zen4
    policy_says "$IBPB" ibpb --profile ZEN5
}

@test "policy: the reason follows" {
    run -0 "$AIRLOCK" policy --profile alderlake
    assert_contains "${lines[1]}" 'This CPU'
}

@test "policy: without a profile it speaks of this machine" {
    run -0 "$AIRLOCK" policy
    assert_line "${lines[0]}" 'Not affected|Vulnerable|Mitigation: .+'
    assert_contains "$output" "this machine's"
}

@test "policy: --append changes the decision" {
    policy_says Vulnerable none --profile skylake --append vmscape=off
    policy_says Vulnerable none --profile skylake --append mitigations=off
    policy_says "$IBPB" ibpb --profile alderlake --append vmscape=ibpb
    policy_says "$IBPB" ibpb --profile icelake --append vmscape=force
    policy_says "$CLEAR" bhb-short --append 'profile=zen4 flush=bhb-short'
}

@test "policy: a second --append adds to the first" {
    policy_says "$IBPB" ibpb --append vmscape=ibpb --append profile=alderlake
}

@test "policy: an unknown option is named on standard error" {
    policy_says "$IBPB" ibpb --profile skylake --append 'vmscpe=off'
    assert_contains "$stderr" 'vmscpe=off'
}

@test "doctor finds the build and Bochs" {
    run -0 "$AIRLOCK" doctor
    assert_contains "$output" 'are built'
    assert_line "$output" ' +bochs +ready .*'
}

@test "doctor names what is not built" {
    cp "$AIRLOCK" .
    run -1 ./airlock doctor
    assert_line "$output" '.*/BOOTX64.EFI is missing: run .make.\.'
}

@test "without any tool, doctor fails and run refuses" {
    with_only '' doctor
    assert_equal "$status" 1
    assert_line "$output" ' +bochs +no .*'
    with_only '' run "$HELLO"
    assert_equal "$status" 2
    assert_contains "$output" 'no engine can run here'
}

@test "a missing Bochs is named with its packages" {
    with_only 'mformat mcopy' run "$HELLO" --engine bochs
    assert_equal "$status" 2
    assert_contains "$output" 'install the packages bochs and bochs-term'
}

@test "missing mtools are named with their package" {
    with_only bochs run "$HELLO" --engine bochs
    assert_equal "$status" 2
    assert_contains "$output" 'install the package mtools'
}

@test "AIRLOCK_OVMF wins over the installed firmware, even if it is wrong" {
    AIRLOCK_OVMF=$PWD/absent refused 'AIRLOCK_OVMF names neither' run "$HELLO" --engine bochs
}

@test "firmware that is too large for Bochs is refused" {
    truncate -s 4M OVMF.fd
    AIRLOCK_OVMF=$PWD/OVMF.fd refused '4 MiB build' run "$HELLO" --engine bochs
}

@test "no command, or an unknown one" {
    refused 'Usage: airlock'
    refused 'no command "dance"' dance
}

@test "an unknown flag, or one of another command" {
    refused 'no option --colour' demo --colour
    refused 'no option --json' run "$HELLO" --json
}

@test "a flag without its value" {
    refused '--profile needs a value' policy --profile
}

@test "too few or too many operands" {
    refused 'run needs a guest' run
    refused 'replay needs a trace' replay
    refused 'does not expect "extra"' run "$HELLO" extra
    refused 'does not expect "skylake"' policy skylake
}

@test "an unknown profile or engine" {
    refused 'no profile "pentium"' demo --profile pentium
    refused 'no engine "steam"' run "$HELLO" --engine steam
}

@test "numbers that are malformed or out of range" {
    local value
    for value in '' 0 1 3073 -64 64M 0x40 ' 64' 18446744073709551680; do
        refused "--mem takes a whole number from 2 to 3072, not \"$value\"" \
            run "$HELLO" --mem "$value"
    done
    refused '--timeout takes a whole number' run "$HELLO" --timeout 1.5
    refused '--rounds takes a whole number' demo --rounds 0
    refused '--cpus takes a whole number' run "$HELLO" --cpus 0
}

@test "boot options that cannot be obeyed" {
    refused 'flush=all is not one of' run "$HELLO" --append flush=all
    refused 'profile=z80 is not one of' policy --append profile=z80
    refused 'no space around the =' run "$HELLO" --append 'flush = ibpb'
    refused 'quotation mark is not closed' run "$HELLO" --append '"vmscape=off'
    refused '--append cannot set' run "$HELLO" --append mem=8
    refused 'the demo sets flush=' demo --append flush=none
}

@test "a guest's command line of two lines, or too long" {
    refused 'must be one line' run "$HELLO" --cmdline $'one\ntwo'
    refused 'must be one line of at most' run "$HELLO" --cmdline "$(printf '%9000s' x)"
}

@test "files that are missing" {
    refused 'cannot read absent: No such file' run absent
    refused 'cannot read absent: No such file' run "$HELLO" --vmm absent
    refused 'cannot read absent: No such file' run "$HELLO" --initrd absent
    refused 'cannot read absent: No such file' run --config absent
    refused 'cannot read absent: No such file' replay absent
}

@test "a folder in place of a file" {
    refused 'Is a directory' run .
    refused 'Is a directory' replay .
    refused 'Is a directory' run "$HELLO" --engine bochs --trace .
}

@test "a guest that is empty, not Multiboot, or cut off" {
    touch empty
    seq 1000 >text
    head -c 4200 "$HELLO" >short
    refused 'empty cannot be the guest: ' run empty
    refused 'Multiboot' run text
    refused 'cut off' run short
}

@test "a module that does not fit the guest's memory" {
    truncate -s 8M module
    refused 'cannot be the guest: ' run "$HELLO" --mem 4 --initrd module
}

@test "more memory than Bochs has" {
    refused 'Bochs has at most 2048' run "$HELLO" --engine bochs --mem 3072
}

@test "more CPUs or memory than there can be" {
    refused '--cpus takes a whole number from 1 to 64' run "$HELLO" --cpus 65
    refused 'needs 9 CPUs, and Bochs has at most 8' run "$HELLO" --engine bochs --cpus 9
    echo "guest=\"$BUILT/arm64/guests/hello.elf\"" >arm.cfg
    refused 'on one CPU' run --config arm.cfg --cpus 2
    echo "guest=\"$HELLO\" mem=3072 cpus=64 [scenario]" '[guest]'{,,,,,,} >huge.cfg
    refused 'MiB of memory, and this computer has' run --config huge.cfg --engine qemu
}

@test "files past their limits are refused unread" {
    local flag
    truncate -s $((1024 * 1024 * 1024 + 1)) huge
    refused 'huge is larger than the limit of 1024 MiB' run huge
    for flag in --vmm --initrd --disk; do
        refused 'huge is larger than the limit of 1024 MiB' run "$HELLO" "$flag" huge
    done
    refused 'limit of 256 KiB' run --config huge
    refused 'limit of 64 MiB' policy --profile huge
    refused 'limit of 64 MiB' policy --cpuid huge
    refused 'limit of 256 KiB' run --config /dev/zero
}

@test "a VMM that is not a 64-bit ELF file" {
    seq 1000 >text
    refused 'text cannot be the VMM: it is not an ELF file' run "$HELLO" --vmm text
    refused 'not a 64-bit x86 program' run "$HELLO" --vmm "$HELLO"
}

@test "a configuration with a mistake, or beside a guest" {
    printf 'guest=x\n\nmem=lots\n' >airlock.cfg
    refused 'line 3: mem=lots' run --config airlock.cfg
    refused 'cannot be combined' run "$HELLO" --config airlock.cfg
}

@test "a bad boot option is named with its line, whichever scenario inherits it" {
    printf 'guest="%s" vmscape=off\n; flush=ibpb\nprofile=cortex-a76\n[scenario]\n' "$HELLO" >cfg
    refused 'cfg: line 3: profile=cortex-a76 is not an x86 CPU' run --config cfg
    printf 'guest="%s" flush=ibpb\n[scenario]\n[scenario]\nflush=loop mem=4\n' "$HELLO" >cfg
    refused 'cfg: line 4: flush=loop does not exist on x86' run --config cfg
    printf 'guest="%s" flush=ibpb\n' "$HELLO" >cfg
    refused 'airlock: flush=loop does not exist on x86' run --config cfg --append flush=loop
}

@test "a configuration is read alike however it is saved" {
    local form
    printf '# Two.\nformat=1\nguest="%s"\n[scenario] mem=4\n[scenario] mem=5 flush=0\n' 1 >cfg
    cp "$HELLO" 1
    for form in cfg $(saved_forms cfg); do
        case $form in
        *.spaces | *.nbsp) refused 'line 3: ' run --config "$form" ;;
        *) refused 'line 5: flush=0 is not one of' run --config "$form" ;;
        esac
    done
}

@test "a trace or a scratch folder that cannot be written" {
    refused 'cannot write absent/trace' run "$HELLO" --engine bochs --trace absent/trace
    TMPDIR=$PWD/absent refused 'cannot make a folder in' run "$HELLO" --engine bochs
}

@test "a file that is no trace, a newer one, or a damaged one" {
    seq 3 >text
    echo 'airlock-trace 99' >newer
    printf 'airlock-trace 1\nengine bochs\n0 0 dance\nend 1\n' >damaged
    refused 'not a trace' replay text
    refused 'version' replay newer
    refused 'line 3' replay damaged
}

@test "a trace with no scenario passes nothing" {
    printf 'airlock-trace 1\nengine bochs\nend 0\n' >empty
    run -1 "$AIRLOCK" replay empty
    assert_contains "$output" 'holds no scenario'
}

@test "output that cannot be written is an error" {
    # shellcheck disable=SC2016 # the inner shell's argument
    run -2 sh -c '"$1" policy >/dev/full' sh "$AIRLOCK"
    assert_contains "$output" 'cannot write the output'
}
