#include "lab/try/routine.h"

#include "lab/system/fail.h"
#include "lab/system/process.h"
#include "lab/system/text_file.h"
#include "lab/try/vet.h"

#include <errno.h>
#include <libgen.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

#define SLOT_SIGNATURE "Airlock's slot:"
#define INT3           0xcc

/* How slot.asm begins. */
struct slot {
    char signature[sizeof(SLOT_SIGNATURE)];
    uint64_t address, size;
};

/* Puts the code at `to`, for running at `address`. NASM's messages name the user's file and line.
 */
static size_t assemble(uint8_t *to, uint64_t address, size_t room, const char *path,
                       struct bytes text)
{
    struct path folder = scratch_folder();
    struct path source = path_of("%s/routine.asm", folder.text);
    struct path output = path_of("%s/routine.bin", folder.text);
    struct path own = path_of("%s", path);
    struct path includes = path_of("-I%s/", dirname(own.text));
    char *whole = must_format("bits 64\ndefault rel\norg 0x%lx\n%%line 0+1 %s\n%s\n", address, path,
                              text.data);

    write_file(source.text, whole, strlen(whole));
    process_run(".", (const char *[]){"nasm", "-f", "bin", includes.text, "-o", output.text,
                                      source.text, NULL});
    struct bytes code = read_file(output.text, MAX_INPUT_SIZE);
    if (code.size == 0)
        fail(STATUS_BAD_CALL, "%s holds no code", path);
    if (code.size >= room)
        fail(STATUS_BAD_CALL, "the routine in %s has %zu bytes, and must have fewer than %zu", path,
             code.size, room);
    memset(to, INT3, room);
    memcpy(to, code.data, code.size);
    free(code.data);
    free(whole);
    return code.size;
}

struct routine routine_load(const char *path)
{
    struct bytes text = text_file_read(path);
    struct path loader_path = built_file("try/BOOTX64.EFI");
    struct routine routine = {.loader = read_file(loader_path.text, MAX_INPUT_SIZE)};
    uint8_t *in_loader =
        memmem(routine.loader.data, routine.loader.size, SLOT_SIGNATURE, sizeof(SLOT_SIGNATURE));
    struct slot slot;

    if (strlen((const char *)text.data) != text.size)
        fail(STATUS_BAD_CALL, "%s is not text: give the routine's NASM source", path);
    if (!program_exists("nasm"))
        fail(STATUS_BAD_CALL, "nasm is missing: install the package nasm");
    if (in_loader == NULL)
        fail(STATUS_BAD_CALL, "%s", with_advice("try/BOOTX64.EFI is damaged", REMEDY_BUILD));
    memcpy(&slot, in_loader, sizeof(slot));

    uint8_t *here =
        mmap(NULL, slot.size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (here == MAP_FAILED)
        fail(STATUS_BAD_CALL, "out of memory");
    routine.size = assemble(here, (uint64_t)here, slot.size, path, text);
    if (mprotect(here, slot.size, PROT_READ | PROT_EXEC) != 0)
        fail(STATUS_BAD_CALL, "this system does not let a process run new code: %s",
             strerror(errno));
    routine.here = (void (*)(void))(uint64_t)here;
    vet_routine(routine.here, path);
    assemble(in_loader, slot.address, slot.size, path, text);
    free(text.data);
    return routine;
}
