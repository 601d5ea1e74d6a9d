/* The processor and its interrupt lines, for a kernel that does not read ACPI's tables. */
#ifndef VMM_USER_X86_PC_MP_TABLE_H
#define VMM_USER_X86_PC_MP_TABLE_H

void mp_table_write(void);

#endif
