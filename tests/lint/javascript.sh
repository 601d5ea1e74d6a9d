#!/bin/bash
# Usage: javascript.sh FILE...
#
# Lints the files as the one script that the page makes of them, and names each finding's own file.
set -euo pipefail

# Debian's ESLint has its modules there, where only Debian's own Node.js looks unasked.
export NODE_PATH=${NODE_PATH:+$NODE_PATH:}/usr/share/nodejs

awk 1 "$@" |
    eslint --no-eslintrc --config "$(dirname "$0")/eslint.json" --format unix --stdin |
    awk -F: 'FILENAME != "-" { place[NR] = FILENAME ":" FNR; next }
             $1 == "<text>"  { sub(/^<text>:[0-9]+/, place[$2]) }
                             { print }' "$@" - >&2
