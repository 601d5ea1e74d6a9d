/* ESR_EL2: why an exception was taken. */
#ifndef HV_ARM64_SYNDROME_H
#define HV_ARM64_SYNDROME_H

#include "lib/base.h"

enum exception_class {
    CLASS_UNDEFINED = 0x00,
    CLASS_WAIT = 0x01,
    CLASS_FLOAT = 0x07,
    CLASS_SVC = 0x15,
    CLASS_HVC = 0x16,
    CLASS_SMC = 0x17,
    CLASS_SYSTEM_REGISTER = 0x18,
    CLASS_FETCH_ABORT = 0x20,
    CLASS_DATA_ABORT = 0x24,
    CLASS_BREAKPOINT = 0x3c,
};

#define CLASS_OF(syndrome) ((syndrome) >> 26 & 0x3f)

/* Of an abort. */
#define ABORT_IS_UNMAPPED(syndrome)                                                                \
    (((syndrome)&0x3c) == 0x04) /* a translation fault, any level                                  \
                                 */
#define ABORT_WRITE              BIT(6)
#define ABORT_IN_TABLE_WALK      BIT(7)
#define ABORT_VALID              BIT(24) /* the four below describe the instruction */
#define ABORT_64_BIT             BIT(15)
#define ABORT_SIGN_EXTENDS       BIT(21)
#define ABORT_REGISTER(syndrome) ((syndrome) >> 16 & 0x1f)
#define ABORT_SIZE(syndrome)     (1 << ((syndrome) >> 22 & 3))

/* The latest exception in words, to follow "took". */
void describe_exception(char *text, size_t size, uint64_t cause);

#endif
