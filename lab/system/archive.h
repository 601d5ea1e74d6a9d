/* Compressed files and archives, in whatever format libarchive knows. */
#ifndef LAB_SYSTEM_ARCHIVE_H
#define LAB_SYSTEM_ARCHIVE_H

#include "lab/system/files.h"

/* The file's contents, decompressed if they need it. A damaged file ends the program. */
struct bytes read_decompressed(const char *path);

/*
 * Copies the files that `wanted` names into `folder`, each under its last name in a sub-folder of
 * its own. In a Debian package it goes into the data. False if the file is no archive; a damaged
 * one ends the program.
 */
bool archive_pick(const char *path, const char *folder, bool (*wanted)(const char *name));

#endif
