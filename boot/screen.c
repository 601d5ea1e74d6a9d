/* The letters are UEFI's own, so Airlock carries no font. */
#include "boot/screen.h"

#include "boot/uefi.h"

#define MAX_SCREENS 32

/* GNU-EFI does not declare these. UEFI specification, "Font Protocol" and "Image Protocol". */
#define FONT_PROTOCOL                                                                              \
    {                                                                                              \
        0xe9ca4775, 0x8657, 0x47fc,                                                                \
        {                                                                                          \
            0x97, 0xe7, 0x7e, 0xd6, 0x5a, 0x08, 0x43, 0x24                                         \
        }                                                                                          \
    }

struct picture {
    UINT16 width, height;
    UINT32 *pixels;
};

struct font {
    void *string_to_image, *string_id_to_image;
    EFI_STATUS(EFIAPI *get_glyph)
    (struct font *, CHAR16, void *style, struct picture **, UINTN *baseline);
};

static struct picture *get_glyph(struct font *font, CHAR16 character)
{
    struct picture *glyph = NULL;
    return EFI_ERROR(font->get_glyph(font, character, NULL, &glyph, NULL)) ? NULL : glyph;
}

static void free_glyph(struct picture *glyph)
{
    uefi.services->FreePool(glyph->pixels);
    uefi.services->FreePool(glyph);
}

/* The first glyph is the space, which shows what the background is. */
static bool copy_font(struct boot_screen *screen, struct font *font)
{
    UINT32 background = 0;

    for (size_t i = 0; i < BOOT_GLYPH_COUNT; i++) {
        struct picture *glyph = get_glyph(font, (CHAR16)(BOOT_FIRST_GLYPH + i));
        if (glyph == NULL)
            return false;
        if (i == 0)
            background = glyph->pixels[0];
        for (size_t y = 0; y < MIN(glyph->height, BOOT_GLYPH_HEIGHT); y++) {
            for (size_t x = 0; x < MIN(glyph->width, BOOT_GLYPH_WIDTH); x++) {
                if (glyph->pixels[y * glyph->width + x] != background)
                    screen->glyphs[i][y] |= (uint8_t)BIT(x);
            }
        }
        free_glyph(glyph);
    }
    return true;
}

/* A machine may have several, and the one that merges them all has no frame buffer. */
static const EFI_GRAPHICS_OUTPUT_PROTOCOL *find_frame_buffer(void)
{
    EFI_GUID protocol = EFI_GRAPHICS_OUTPUT_PROTOCOL_GUID;
    EFI_HANDLE handles[MAX_SCREENS];
    UINTN size = sizeof(handles);

    if (EFI_ERROR(uefi.services->LocateHandle(ByProtocol, &protocol, NULL, &size, handles)))
        return NULL;
    for (size_t i = 0; i < size / sizeof(handles[0]); i++) {
        EFI_GRAPHICS_OUTPUT_PROTOCOL *graphics = NULL;
        if (!EFI_ERROR(uefi.services->HandleProtocol(handles[i], &protocol, (void **)&graphics)) &&
            graphics->Mode->FrameBufferBase != 0 &&
            graphics->Mode->Info->PixelFormat <= PixelBlueGreenRedReserved8BitPerColor)
            return graphics;
    }
    return NULL;
}

void screen_describe(struct boot_screen *screen)
{
    EFI_GUID font_protocol = FONT_PROTOCOL;
    const EFI_GRAPHICS_OUTPUT_PROTOCOL *graphics = find_frame_buffer();
    struct font *font = NULL;

    if (graphics == NULL ||
        EFI_ERROR(uefi.services->LocateProtocol(&font_protocol, NULL, (void **)&font)) ||
        !copy_font(screen, font)) {
        uefi_show("Airlock: no frame buffer or font; the rest goes to the serial port only.\r\n");
        return;
    }
    const EFI_GRAPHICS_OUTPUT_MODE_INFORMATION *mode = graphics->Mode->Info;
    screen->physical = graphics->Mode->FrameBufferBase;
    screen->width = mode->HorizontalResolution;
    screen->height = mode->VerticalResolution;
    screen->stride = mode->PixelsPerScanLine;
}
