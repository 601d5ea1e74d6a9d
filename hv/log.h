/* The hypervisor's log: on the lab's debug port if there is one, else on the console. */
#ifndef HV_LOG_H
#define HV_LOG_H

#include "abi/boot.h"
#include "lib/base.h"

#define LOG_LINE_SIZE 384

/* Writes one line. Control characters become '?', so that quoted text cannot forge another. */
void log_line(const char *pattern, ...) PRINTF_LIKE(1);

/* The same for the lab, starting with a LAB_LOG_ word. */
void log_record(const char *pattern, ...) PRINTF_LIKE(1);

/* Writes each of the lines in `text`. */
void log_lines(const char *text);

/* The log and the guests' consoles may share a device. Whoever writes to either holds this. */
void output_lock(void);
void output_unlock(void);

/* The first 64 KiB of the log, as a file that a scenario can be given. */
struct boot_file log_as_file(void);

/* Halts this CPU, and so ends the boot: no scenario can finish without it. */
noreturn void fatal(const char *pattern, ...) PRINTF_LIKE(1);

#endif
