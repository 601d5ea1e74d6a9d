# A text file as people's editors and terminals save it.

# saved_forms FILE: writes the forms beside it, and prints their names.
saved_forms() {
    sed 's/$/\r/' "$1" >"$1.crlf"
    tr '\n' '\r' <"$1" >"$1.cr"
    { printf '\xef\xbb\xbf'; cat "$1"; } >"$1.bom"
    iconv -f UTF-8 -t UTF-16 <"$1.crlf" >"$1.utf16"
    iconv -f UTF-8 -t UTF-16BE <"$1" >"$1.utf16be"
    tr '[:lower:]' '[:upper:]' <"$1" >"$1.upper"
    sed 's/[=,^:]/ & /g; s/^/\t /; s/$/  \n/' "$1" >"$1.spaces"
    sed 's/ /\xc2\xa0/g' "$1.spaces" >"$1.nbsp"
    head -c -1 "$1" >"$1.unended"
    printf '%s\n' "$1".{crlf,cr,bom,utf16,utf16be,upper,spaces,nbsp,unended}
}
