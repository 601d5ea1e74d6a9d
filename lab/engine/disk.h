/* The FAT disk that every engine boots from. */
#ifndef LAB_ENGINE_DISK_H
#define LAB_ENGINE_DISK_H

#include "lab/engine/job.h"

#define DISK_NAME          "disk.img"
#define DISK_HEADS         16
#define DISK_SECTORS       63
#define DISK_CYLINDER_SIZE (UINT64_C(512) * DISK_HEADS * DISK_SECTORS)

/* NULL, or what is missing and how to get it. */
const char *disk_problem(void);

/* Writes DISK_NAME into `folder`, and returns its number of cylinders. */
uint64_t disk_build(const char *folder, const struct job *job);

#endif
