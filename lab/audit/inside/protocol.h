/*
 * What the lab agrees on with the auditor, its program inside the audited Linux.
 *
 * Usage: auditor EMULATOR [GUEST ARGUMENT]...    It runs the VMM once with each pair.
 */
#ifndef LAB_AUDIT_INSIDE_PROTOCOL_H
#define LAB_AUDIT_INSIDE_PROTOCOL_H

#define AUDITOR_VMM      "vmm" /* in the root folder */
#define AUDITOR_IN_BOCHS "bochs"

/* Its lines on the debug port, in this order. LAB_LOG_FATAL may come in place of any. */
#define AUDITOR_RELEASE "@release "
#define AUDITOR_VERSION "@version "
#define AUDITOR_CMDLINE "@cmdline "
#define AUDITOR_STATUS  "@status " /* only if the kernel has the file */
#define AUDITOR_NO_KVM  "@no-kvm"  /* and then nothing more */
#define AUDITOR_RUN     "@run"     /* before each, with the VMM's own lines after it */
#define AUDITOR_ASKS    "@symbols" /* the lab answers on the console: hex addresses, then 0 */
#define AUDITOR_SYMBOL  "@symbol " /* ADDRESS START NAME, for each that lies in a function */
/* LAB_LOG_DONE */

#define AUDITOR_MAX_ADDRESSES 160

#endif
