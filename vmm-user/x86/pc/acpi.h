/* The ACPI tables, by which a guest finds the interrupt controllers, PCI and the power switch. */
#ifndef VMM_USER_X86_PC_ACPI_H
#define VMM_USER_X86_PC_ACPI_H

/* Into guest RAM at PC_ACPI_TABLES, where a search for the root pointer finds them too. */
void acpi_write_tables(void);

#endif
