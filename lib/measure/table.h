/* The measured table, for the lab's screen and the report guest's. Pure code. */
#ifndef LIB_MEASURE_TABLE_H
#define LIB_MEASURE_TABLE_H

#include "lib/measure/judge.h"

#define TABLE_HEAD_WIDTH 11
#define TABLE_CELL_WIDTH 17
#define TABLE_SIZE       3072
#define TABLE_COLUMNS    79 /* a UEFI console wraps by itself after the 80th */

/* `how` is a word or two on how the runs were made, such as the engine's name. */
void table_format(char buffer[TABLE_SIZE], const struct findings *findings, const char *how);

#endif
