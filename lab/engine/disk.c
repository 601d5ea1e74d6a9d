#include "lab/engine/disk.h"

#include "lab/engine/platform.h"
#include "lab/system/fail.h"
#include "lab/system/process.h"

#include <stdlib.h>
#include <string.h>

#define SPARE_SIZE (16 * MIB) /* for the FAT itself and part-filled clusters */

const char *disk_problem(void)
{
    if (!program_exists("mformat") || !program_exists("mcopy"))
        return "mformat and mcopy are missing: install the package mtools";
    return NULL;
}

static void stage(const char *folder, const char *name, const void *data, size_t size)
{
    const char *slash = strchr(name, '/');
    if (slash != NULL) {
        struct path parent = path_of("%s/EFI/BOOT/%.*s", folder, (int)(slash - name), name);
        make_folder(parent.text);
    }
    struct path path = path_of("%s/EFI/BOOT/%s", folder, name);
    write_file(path.text, data, size);
}

uint64_t disk_build(const char *folder, const struct job *job)
{
    const char *loader_name = platforms[job->architecture].loader;
    struct path loader_path = platform_file(job->architecture, loader_name);
    struct bytes loader = read_file(loader_path.text, MAX_INPUT_SIZE);
    struct path efi = path_of("%s/EFI", folder);
    struct path boot = path_of("%s/EFI/BOOT", folder);

    make_folder(efi.text);
    make_folder(boot.text);
    stage(folder, loader_name, loader.data, loader.size);
    stage(folder, "airlock.cfg", job->config, strlen(job->config));
    for (size_t i = 0; i < job->file_count; i++)
        stage(folder, job->files[i].name, job->files[i].bytes.data, job->files[i].bytes.size);

    uint64_t cylinders = (loader.size + job->file_bytes + SPARE_SIZE) / DISK_CYLINDER_SIZE;
    char *tracks = must_format("-t%lu", cylinders);
    char *heads = must_format("-h%u", DISK_HEADS);
    char *sectors = must_format("-s%u", DISK_SECTORS);
    process_run(folder, (const char *[]){"mformat", "-C", "-i", DISK_NAME, tracks, heads, sectors,
                                         "::", NULL});
    process_run(folder, (const char *[]){"mcopy", "-s", "-i", DISK_NAME, "EFI", "::", NULL});
    free(tracks);
    free(heads);
    free(sectors);
    free(loader.data);
    return cylinders;
}
