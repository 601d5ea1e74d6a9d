# Reads a screendump of what hv/x86/board.c has drawn, with no knowledge of the font.

SCREEN_COLUMNS=100
SCREEN_MAX_ROWS=40
CELL_WIDTH=8
CELL_HEIGHT=19

# screen_cells PPM: a line for each row of text, and in it a word for each cell. A word has a dot
# for each byte of its pixels that is 0, and a # for any other.
screen_cells() {
    local width height
    read -r width height < <(sed -n '2{p;q}' "$1")
    tail -c $((3 * width * height)) "$1" | tr -c '\0' '#' | tr '\0' . | fold -b -w $((3 * width)) |
        awk -v columns=$SCREEN_COLUMNS -v width=$((3 * CELL_WIDTH)) -v height=$CELL_HEIGHT '
            { for (c = 0; c < columns; c++) cell[c] = cell[c] substr($0, c * width + 1, width) }
            NR % height == 0 {
                for (c = 0; c < columns; c++) printf "%s%s", cell[c], c + 1 < columns ? " " : "\n"
                split("", cell)
            }' | sed -n "1,${SCREEN_MAX_ROWS}p"
}

# assert_screen_ends_with CELLS TEXT: the screen has scrolled, and shows the text's last lines above
# an empty one. Equal characters must look the same, others must differ, and only a space is blank.
assert_screen_ends_with() {
    local rows
    rows=$(wc -l <"$1")
    { fold -b -w $SCREEN_COLUMNS <<<"$2" && echo; } | tail -n "$rows" | awk -v rows="$rows" '
        NR == FNR { text[++lines] = $0; next }
        FNR > rows - lines {
            line = text[FNR - rows + lines]
            for (c = 1; c <= NF; c++) {
                character = c <= length(line) ? substr(line, c, 1) : " "
                if (!(character in cell_of)) cell_of[character] = $c
                if (!($c in character_of)) character_of[$c] = character
                if (cell_of[character] != $c || character_of[$c] != character ||
                    (character == " ") != ($c !~ /#/)) {
                    print "row " FNR ", column " c " does not show its part of: " line
                    exit 1
                }
                compared++
            }
        }
        END { if (compared == 0) exit 1 }' - "$1"
}
