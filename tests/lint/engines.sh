#!/bin/bash
# Usage: engines.sh FILE...
#
# Fails if one of these tests chooses by the engine's name, or asks for an unknown ability.
set -euo pipefail
# shellcheck source=tests/e2e/engines.bash
source "$(dirname "$0")/../e2e/engines.bash"

name='\$\{?ENGINE\b'
compares='[[:space:]](==?|!=|=~)[[:space:]]'
choices=(-e "\\[ [^]]*(${name}[^]]*$compares|${compares}[^]]*$name)"
    -e "\\b(test|case) [^;|&]*$name" -e '\$\{ENGINE[/#%]' -e "<<< *\"?$name")
status=0

if grep -HnE "${choices[@]}" "$@" | grep -vE '^[^:]*(/engines\.bash:|:[0-9]+:(@test| *#))' |
    sed 's/$/  <- ask with engine_can or needs/' | grep . >&2; then
    status=1
fi
while IFS=: read -r file line call; do
    ENGINE=qemu engine_lack "${call##* }" >/dev/null 2>&1 && continue
    echo "$file:$line: tests/e2e/engines.bash has no ability ${call##* }" >&2
    status=1
done < <(grep -HnoE '(\bengine_can|(^|[;&|{]) *needs) +[a-z0-9_-]+' "$@" | grep -v '/engines\.sh:')
exit "$status"
