/* The UEFI loader: reads options and files, builds the boot record, and is gone. */
#include "boot/arch.h"
#include "boot/arena.h"
#include "boot/bridge.h"
#include "boot/files.h"
#include "boot/uefi.h"

#define CONFIG_NAME "airlock.cfg"

EFI_STATUS efi_main(EFI_HANDLE image, EFI_SYSTEM_TABLE *system);

/* Boot entries that UEFI made itself may carry binary data in place of text. */
static struct config_source load_options(void)
{
    const CHAR16 *text = uefi.loaded_image->LoadOptions;
    size_t capacity = text == NULL ? 0 : uefi.loaded_image->LoadOptionsSize / sizeof(CHAR16);
    size_t length = 0;

    while (length < capacity && text[length] != 0)
        length++;
    if (length > 0 && (text[0] < ' ' || text[0] > '~'))
        length = 0;
    return (struct config_source){(const uint8_t *)text, length * sizeof(CHAR16)};
}

static const struct config *read_config(void)
{
    struct config *config = allocate(sizeof(*config), PAGE_SIZE, "the options");
    const struct file *file = file_find(CONFIG_NAME);
    struct config_source source = {NULL, 0};

    if (file != NULL)
        source = (struct config_source){file->bytes, file->size};
    if (source.size > CONFIG_MAX_SIZE)
        refuse(CONFIG_NAME " is larger than %lu KiB", CONFIG_MAX_SIZE / KIB);
    if (!config_parse(config, source, load_options()))
        refuse("%s", config->error);
    return config;
}

EFI_STATUS efi_main(EFI_HANDLE image, EFI_SYSTEM_TABLE *system)
{
    uefi_open(image, system);
    const char *problem = arch_problem();
    if (problem != NULL)
        refuse("%s", problem);

    struct arena arena = arena_build(read_config());
    uint64_t tables = bridge_build(&arena);

    uefi_leave();
    bridge_cross(&arena, tables);
}
