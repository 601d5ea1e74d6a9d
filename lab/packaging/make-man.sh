#!/bin/bash
# Usage: make-man.sh AIRLOCK <airlock.1.in >airlock.1
#
# Fills in the man page's commands from the program's own --help, so that the two cannot differ.
set -euo pipefail
airlock=$1

# shellcheck disable=SC2016 # the backquotes are those of the help text
as_roff() {
    sed -E '
        s/\\/\\e/g; s/-/\\-/g; s/`([^`]*)`/\\fB\1\\fR/g
        /^$/d; t escaped
        :escaped
        s/^Usage: (.*)/.SS \1/; t next
        s/^  (\\-\\-[^ ]+) +("?[A-Z][A-Z,]*"? )? *(.*)/.TP\n\\fB\1\\fR \\fI\2\\fR\n\\\&\3/; t next
        s/^Examples:/.PP\n&/; t next
        s/^  # (.*)/.IP\n\\\&\1:/; t next
        s/^  (airlock.*)/.br\n\\fB\1\\fR/; t next
        s/^ */\\\&/
        :next'
}

commands() {
    local name
    for name in $("$airlock" --help | sed -n '/^Examples:/q; s/^  \([a-z][a-z-]*\) .*/\1/p'); do
        "$airlock" "$name" --help | as_roff
    done
}

version=$("$airlock" --version)
while IFS= read -r line; do
    if [[ $line == @COMMANDS@ ]]; then
        commands
    else
        printf '%s\n' "${line//@VERSION@/$version}"
    fi
done
