#include "lab/engine/disk.h"

#include "lab/engine/platform.h"
#include "lab/system/fail.h"
#include "lab/system/process.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define SPARE_SIZE     (16 * MIB) /* for the FAT itself */
#define SPARE_PER_FILE (64 * KIB) /* for its folder and its last cluster */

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

/* mtools passes over some failed writes, and the machine would boot from a damaged disk. */
static void reserve_image(const char *folder, uint64_t size)
{
    struct path path = path_of("%s/" DISK_NAME, folder);
    int image = open(path.text, O_WRONLY | O_CREAT | O_CLOEXEC, S_IRUSR | S_IWUSR);
    int error = image < 0 ? errno : posix_fallocate(image, 0, (off_t)size);

    if (error != 0)
        fail(STATUS_BAD_CALL, "cannot write %s: %s", path.text, strerror(error));
    close(image);
}

uint64_t disk_build(const char *folder, const struct job *job)
{
    const char *loader_name = platforms[job->architecture].loader;
    struct path loader_path = platform_file(job->architecture, loader_name);
    struct bytes built = read_file(loader_path.text, MAX_INPUT_SIZE);
    struct bytes loader = job->loader.data != NULL ? job->loader : built;
    struct path efi = path_of("%s/EFI", folder);
    struct path boot = path_of("%s/EFI/BOOT", folder);

    make_folder(efi.text);
    make_folder(boot.text);
    stage(folder, loader_name, loader.data, loader.size);
    stage(folder, "airlock.cfg", job->config, strlen(job->config));
    for (size_t i = 0; i < job->file_count; i++)
        stage(folder, job->files[i].name, job->files[i].bytes.data, job->files[i].bytes.size);

    uint64_t spare = SPARE_SIZE + job->file_count * SPARE_PER_FILE;
    uint64_t cylinders = (loader.size + job->file_bytes + spare) / DISK_CYLINDER_SIZE;
    char *tracks = must_format("-t%lu", cylinders);
    char *heads = must_format("-h%u", DISK_HEADS);
    char *sectors = must_format("-s%u", DISK_SECTORS);
    reserve_image(folder, cylinders * DISK_CYLINDER_SIZE);
    process_run(folder,
                (const char *[]){"mformat", "-i", DISK_NAME, tracks, heads, sectors, "::", NULL});
    process_run(folder, (const char *[]){"mcopy", "-s", "-i", DISK_NAME, "EFI", "::", NULL});
    free(tracks);
    free(heads);
    free(sectors);
    free(built.data);
    return cylinders;
}
