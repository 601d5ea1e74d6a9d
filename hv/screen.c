#include "hv/screen.h"

#include "hv/paging.h"
#include "lib/string.h"

#define COLUMNS      100
#define ROWS         40
#define LEAST_HEIGHT 500 /* in pixels before scaling: room for the measured table */
#define WHITE        0x00e0e0e0

static const struct boot_screen *screen;
static uint32_t *pixels;
static size_t scale, columns, rows, column, row;

/* A glyph's index for each cell. Reading a frame buffer is very slow, so scrolling uses this. */
static uint8_t cells[ROWS][COLUMNS];

void screen_init(const struct boot_screen *description)
{
    size_t size = (size_t)description->stride * description->height * sizeof(*pixels);

    if (size == 0)
        return;
    screen = description;
    scale =
        MAX(1, MIN(screen->width / (COLUMNS * BOOT_GLYPH_WIDTH), screen->height / LEAST_HEIGHT));
    columns = MIN(COLUMNS, screen->width / (scale * BOOT_GLYPH_WIDTH));
    rows = MIN(ROWS, screen->height / (scale * BOOT_GLYPH_HEIGHT));
    pixels = memset(paging_map_device(screen->physical, size, PAGE_KERNEL_SCREEN), 0, size);
}

static void set_cell(size_t at_row, size_t at_column, uint8_t glyph)
{
    uint32_t *line = pixels + scale * (at_row * BOOT_GLYPH_HEIGHT * screen->stride +
                                       at_column * BOOT_GLYPH_WIDTH);

    if (cells[at_row][at_column] == glyph)
        return;
    cells[at_row][at_column] = glyph;
    for (size_t y = 0; y < scale * BOOT_GLYPH_HEIGHT; y++, line += screen->stride) {
        for (size_t x = 0; x < scale * BOOT_GLYPH_WIDTH; x++)
            line[x] = screen->glyphs[glyph][y / scale] & BIT(x / scale) ? WHITE : 0;
    }
}

static void new_line(void)
{
    column = 0;
    if (row + 1 < rows) {
        row++;
        return;
    }
    for (size_t r = 0; r < rows; r++) {
        for (size_t c = 0; c < columns; c++)
            set_cell(r, c, r + 1 < rows ? cells[r + 1][c] : 0);
    }
}

void screen_put(uint8_t byte)
{
    bool printable = byte >= BOOT_FIRST_GLYPH && byte < BOOT_FIRST_GLYPH + BOOT_GLYPH_COUNT;

    if (screen == NULL)
        return;
    if (byte == '\n' || (printable && column == columns))
        new_line();
    if (printable)
        set_cell(row, column++, byte - BOOT_FIRST_GLYPH);
}
