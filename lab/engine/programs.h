/* The files of a request: read, and checked by the code that will load them in the machine. */
#ifndef LAB_ENGINE_PROGRAMS_H
#define LAB_ENGINE_PROGRAMS_H

#include "lab/engine/job.h"

struct programs {
    const struct job_file *guest, *vmm;
    const struct job_file *initrd, *disk; /* or NULL */
    uint64_t vmm_memory;
    bool is_linux;
};

/* Adds them to job->files, and settles job->architecture. A bad one ends the program. */
struct programs programs_read(struct job *job, const struct request *request);

#endif
