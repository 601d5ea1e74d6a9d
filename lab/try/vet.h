/* Finds out whether a routine can stand in for the BHB clear, before anything relies on it. */
#ifndef LAB_TRY_VET_H
#define LAB_TRY_VET_H

/* Runs it in a child process. If it is unfit, the program ends with the cause, under that `name`.
 */
void vet_routine(void (*routine)(void), const char *name);

#endif
