/* Tells one build of a program from another, so that addresses are never looked up in the wrong
 * one. */
#ifndef LAB_TRACE_CODE_ID_H
#define LAB_TRACE_CODE_ID_H

#include "lib/base.h"

/* A hash of an ELF file's code and its addresses, or of the whole of any other file. */
uint64_t code_id(const uint8_t *file, size_t size);

#endif
