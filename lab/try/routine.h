/* A user's clearing routine, from its NASM source to the two places where it runs. */
#ifndef LAB_TRY_ROUTINE_H
#define LAB_TRY_ROUTINE_H

#include "lab/system/files.h"

struct routine {
    size_t size;
    void (*here)(void);  /* in this process */
    struct bytes loader; /* an EFI file whose hypervisor has it in the place of the BHB clear */
};

/* A file that does not assemble, or whose routine is unfit, ends the program with the cause. */
struct routine routine_load(const char *path);

#endif
