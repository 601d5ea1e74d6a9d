/* The MSRs that control speculation. Intel and AMD agree on their numbers and bits. */
#ifndef LIB_SPECULATION_H
#define LIB_SPECULATION_H

#include "lib/base.h"

#define MSR_SPEC_CTRL   0x48
#define SPEC_CTRL_IBRS  BIT(0)
#define SPEC_CTRL_STIBP BIT(1)
#define SPEC_CTRL_SSBD  BIT(2)

#define MSR_PRED_CMD  0x49 /* write-only */
#define PRED_CMD_IBPB BIT(0)
#define PRED_CMD_SBPB BIT(7) /* IBPB without forgetting which instructions are branches */

#define MSR_ARCH_CAPABILITIES 0x10a
#define ARCH_CAP_RDCL_NO      BIT(0) /* neither Meltdown nor L1TF */
#define ARCH_CAP_IBRS_ALL     BIT(1) /* eIBRS: IBRS may be set once and left on */
#define ARCH_CAP_RSBA         BIT(2) /* with an empty RSB, returns use other predictors */
#define ARCH_CAP_MDS_NO       BIT(5)
#define ARCH_CAP_MMIO_NO      (BIT(13) | BIT(14) | BIT(15)) /* it takes all three */
#define ARCH_CAP_RRSBA        BIT(19) /* as RSBA, but only with what the same mode has trained */
#define ARCH_CAP_PBRSB_NO     BIT(24) /* with eIBRS, no RSB entry outlives a VM exit */

#define MSR_MICROCODE 0x8b /* the revision: on Intel in the high half, on AMD in the low one */

#endif
