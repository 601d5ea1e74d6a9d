#include "lab/engine/linux_files.h"

#include "lab/engine/linux_inside/inside.h"
#include "lab/system/archive.h"
#include "lab/system/fail.h"
#include "lib/formats/linux_image.h"
#include "lib/formats/text.h"

#include <elf.h>
#include <errno.h>
#include <fnmatch.h>
#include <fts.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#define SETUP_OFFSET  0x200 /* the header's pointer to the version counts from here */
#define IN_BUILD_TREE "/arch/x86/boot"
#define MAX_MODULES   32
#define HASH_FACTOR   1000003

static bool is_image(const char *name)
{
    return fnmatch("@(bzImage|vmlinuz|vmlinuz-*)", name, FNM_EXTMATCH) == 0;
}

static bool is_module(const char *name)
{
    return fnmatch("*.ko?(.gz|.xz|.zst)", name, FNM_EXTMATCH) == 0;
}

static bool is_wanted(const char *name)
{
    return is_image(name) || is_module(name);
}

/* A tree may hold a packaged or debugging copy of a module, which lies deeper than the real one. */
static int by_length(const void *a, const void *b)
{
    return (int)strlen(*(char *const *)a) - (int)strlen(*(char *const *)b);
}

/* Links are not followed: they lead to a second name of the image, or out to a source tree. */
static void search(struct linux_files *files, struct path folder, bool deep, const char *given)
{
    FTS *tree =
        fts_open((char *[]){folder.text, NULL}, FTS_PHYSICAL | FTS_COMFOLLOW | FTS_NOCHDIR, NULL);
    bool wants_image = files->image.text[0] == '\0';

    if (tree == NULL)
        fail(STATUS_BAD_CALL, "cannot read %s: %s", folder.text, strerror(errno));
    for (FTSENT *entry; (entry = fts_read(tree)) != NULL;) {
        if (entry->fts_info == FTS_D && entry->fts_level > 0 && !deep) {
            fts_set(tree, entry, FTS_SKIP);
        } else if (entry->fts_info == FTS_F && is_module(entry->fts_name)) {
            files->modules = must_grow(files->modules, (files->module_count + 1) * sizeof(char *));
            files->modules[files->module_count++] = must_format("%s", entry->fts_path);
        } else if (entry->fts_info == FTS_F && wants_image && is_image(entry->fts_name)) {
            if (files->image.text[0] != '\0')
                fail(STATUS_BAD_CALL, "%s holds several kernels: name one, such as %s or %s", given,
                     files->image.text, entry->fts_path);
            files->image = path_of("%s", entry->fts_path);
        }
    }
    fts_close(tree);
    if (files->module_count > 0)
        qsort(files->modules, files->module_count, sizeof(char *), by_length);
    if (files->image.text[0] == '\0')
        fail(STATUS_BAD_CALL,
             "%s holds no kernel: no file in it is named bzImage or vmlinuz, links apart", given);
}

static void read_image(struct linux_files *files, const char *given)
{
    struct bytes file = read_file(files->image.text, MAX_INPUT_SIZE);
    struct linux_image image;
    struct linux_header header;
    const char *problem = linux_image_recognise(file.data, file.size)
                              ? linux_image_read(&image, file.data, file.size, 2 * GIB, 0, "")
                              : "its image is no x86 bzImage";

    if (problem != NULL)
        fail(STATUS_BAD_CALL, "cannot boot %s: %s", given, problem);
    memcpy(&header, file.data + LINUX_HEADER_OFFSET, sizeof(header));
    size_t version_at = SETUP_OFFSET + (size_t)header.kernel_version;
    if (header.kernel_version == 0 || version_at >= file.size)
        fail(STATUS_BAD_CALL, "%s has the format of a bzImage, but names no Linux version", given);

    const char *version = (const char *)file.data + version_at;
    snprintf(files->release, sizeof(files->release), "%.*s", (int)strcspn(version, " "), version);
    files->start_mib = (image.address + header.init_size) / MIB;
    files->cmdline_limit = image.cmdline_limit;
    free(file.data);
}

static void search_around_image(struct linux_files *files, const char *given)
{
    struct path folder = files->image;

    *strrchr(folder.text, '/') = '\0';
    const struct path installed[] = {
        path_of("%s/../lib/modules/%s", folder.text, files->release),
        path_of("%s/../usr/lib/modules/%s", folder.text, files->release),
    };
    bool is_in_boot = strcmp(basename(folder.text), "boot") == 0;

    search(files, path_of("%s/../../.." IN_BUILD_TREE "/../../..", folder.text), true, given);
    if (files->module_count == 0) /* it may lie among them */
        search(files, folder, strcmp(basename(folder.text), files->release) == 0, given);
    for (size_t i = 0; i < COUNT_OF(installed) && is_in_boot && files->module_count == 0; i++)
        search(files, installed[i], true, given);
}

static bool starts_like_image(const char *path)
{
    uint8_t start[PAGE_SIZE];
    FILE *file = input_open(path);
    size_t size = fread(start, 1, sizeof(start), file);

    fclose(file);
    return linux_image_recognise(start, size);
}

void linux_files_find(struct linux_files *files, const char *path)
{
    struct path whole;
    struct stat status;

    *files = (struct linux_files){.module_count = 0};
    if (realpath(path, whole.text) == NULL || stat(whole.text, &status) != 0)
        fail(STATUS_BAD_CALL, "cannot read %s: %s", path, strerror(errno));
    if (S_ISDIR(status.st_mode)) {
        search(files, whole, true, path);
        read_image(files, path);
    } else if (starts_like_image(path)) {
        files->image = whole;
        read_image(files, path);
    } else {
        struct path folder = scratch_folder();
        progress("unpacking the kernel", 0);
        bool is_package = archive_pick(path, folder.text, is_wanted);
        progress_end();
        if (!is_package)
            fail(
                STATUS_BAD_CALL,
                "%s is no kernel: give a bzImage (not vmlinux), a build or install tree, or a .deb",
                path);
        search(files, folder, true, path);
        read_image(files, path);
    }
    if (files->module_count == 0)
        search_around_image(files, path);
}

/* To Linux, a dash and an underscore in a module's name are the same. */
static bool starts_with_name(const char *text, const char *name)
{
    for (; *name != '\0'; text++, name++) {
        if (*text != *name && !((*text == '-' || *text == '_') && (*name == '-' || *name == '_')))
            return false;
    }
    return *text == '.';
}

/* A module describes itself in strings of the form KEY=VALUE, each ended by a NUL. */
static const char *module_says(struct bytes module, const char *key)
{
    const char *found = memmem(module.data, module.size, key, strlen(key));
    return found != NULL ? found + strlen(key) : "";
}

/* Stripping and signing leave this as it was. */
static uint64_t hash_of_code(struct bytes module)
{
    Elf64_Ehdr header = {.e_shnum = 0};
    uint64_t hash = 0;

    memcpy(&header, module.data, MIN(sizeof(header), module.size));
    if (!range_fits(header.e_shoff, header.e_shnum * sizeof(Elf64_Shdr), module.size))
        return 0;
    for (size_t i = 0; i < header.e_shnum; i++) {
        Elf64_Shdr section;

        memcpy(&section, module.data + header.e_shoff + i * sizeof(section), sizeof(section));
        bool is_code = (section.sh_flags & SHF_EXECINSTR) &&
                       range_fits(section.sh_offset, section.sh_size, module.size);
        for (size_t at = 0; is_code && at < section.sh_size; at++)
            hash = hash * HASH_FACTOR + module.data[section.sh_offset + at];
    }
    return hash;
}

/*
 * Its data is NULL if there is none. A tree may hold the modules of several releases. To choose
 * between two builds of one release would be to audit either at random.
 */
static struct bytes read_module(const struct linux_files *files, const char *name)
{
    struct bytes found = {NULL, 0};
    const char *first = NULL, *other = NULL;

    for (size_t i = 0; i < files->module_count; i++) {
        if (!starts_with_name(basename(files->modules[i]), name))
            continue;
        struct bytes module = read_decompressed(files->modules[i]);
        struct text magic = text_of(module_says(module, "vermagic="));

        if (!text_is(text_next_word(&magic), files->release)) {
            other = files->modules[i];
        } else if (first == NULL) {
            first = files->modules[i];
            found = module;
            continue;
        } else if (hash_of_code(module) != hash_of_code(found)) {
            fail(STATUS_BAD_CALL,
                 "two copies of the module %s differ in their code, %s and %s: keep the one to "
                 "audit",
                 name, first, files->modules[i]);
        }
        free(module.data);
    }
    if (first == NULL && other != NULL)
        fail(STATUS_BAD_CALL, "%s is no module of Linux %s", other, files->release);
    return found;
}

struct loading {
    const struct linux_files *files;
    struct cpio *archive;
    const char *cmdline;
    FILE *list;
    size_t count;
    char *names[MAX_MODULES]; /* of those met so far */
};

static void list_module(const struct loading *loading, const char *name)
{
    fprintf(loading->list, "%s.ko ", name);
    for (struct text rest = text_of(loading->cmdline), word;
         text_length(word = text_next_word(&rest)) > 0;) {
        if (starts_with_name(word.start, name) && text_length(text_split(&word, '.')) > 0)
            fprintf(loading->list, " %.*s", (int)text_length(word), word.start);
    }
    fputc('\n', loading->list);
}

/* Takes over `name`. False if there is no such module. */
static bool add_module(struct loading *loading, char *name) /* NOLINT(misc-no-recursion) */
{
    struct path file = path_of("%s.ko", name);

    for (size_t i = 0; i < loading->count; i++) {
        if (starts_with_name(file.text, loading->names[i])) {
            free(name);
            return true;
        }
    }
    if (loading->count == MAX_MODULES)
        fail(STATUS_BAD_CALL, "KVM needs more than %u modules", MAX_MODULES);
    loading->names[loading->count++] = name;

    struct bytes module = read_module(loading->files, name);
    if (module.data == NULL)
        return false;
    for (struct text rest = text_of(module_says(module, "depends=")); text_length(rest) > 0;) {
        struct text needed = text_split(&rest, ',');
        if (!add_module(loading, must_format("%.*s", (int)text_length(needed), needed.start)))
            fail(STATUS_BAD_CALL, "the module %s needs %.*s, which is not among those of Linux %s",
                 name, (int)text_length(needed), needed.start, loading->files->release);
    }
    cpio_add(loading->archive, file.text, module.data, module.size);
    list_module(loading, name);
    free(module.data);
    return true;
}

void linux_files_add_module(const struct linux_files *files, struct cpio *archive, const char *name,
                            const char *cmdline)
{
    char *list = NULL;
    size_t size = 0;
    struct loading loading = {files, archive, cmdline, .list = open_memstream(&list, &size)};

    if (loading.list == NULL)
        fail(STATUS_BAD_CALL, "out of memory");
    add_module(&loading, must_format("%s", name));
    if (fclose(loading.list) != 0)
        fail(STATUS_BAD_CALL, "out of memory");
    cpio_add(archive, INSIDE_MODULES, list, size);
    free(list);
    while (loading.count > 0)
        free(loading.names[--loading.count]);
}
