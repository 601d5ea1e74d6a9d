/* A Linux kernel and its modules, in any of the forms in which people have them. */
#ifndef LAB_ENGINE_LINUX_FILES_H
#define LAB_ENGINE_LINUX_FILES_H

#include "lab/engine/cpio.h"

#define LINUX_RELEASE_SIZE 65

struct linux_files {
    struct path image; /* an absolute path */
    char release[LINUX_RELEASE_SIZE];
    uint64_t start_mib; /* the memory that it needs to unpack itself */
    uint64_t cmdline_limit;
    size_t module_count;
    char **modules; /* the path of each that was found, of whatever release */
};

/*
 * `path` is a bzImage, a build or install tree, or a package. An image's modules are looked for
 * where a build or an installation leaves them. A path with no kernel ends the program.
 */
void linux_files_find(struct linux_files *files, const char *path);

/*
 * Adds the module, all that it needs, and the list INSIDE_MODULES. Each gets the parameters that
 * `cmdline` has for it, as with modprobe. If there is no such module, the list is empty.
 */
void linux_files_add_module(const struct linux_files *files, struct cpio *archive, const char *name,
                            const char *cmdline);

#endif
