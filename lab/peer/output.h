/* The line that the peer prints for the lab. */
#ifndef LAB_PEER_OUTPUT_H
#define LAB_PEER_OUTPUT_H

/* Followed by the ticks of one instruction, a port write and CPUID, and the kernel's release. */
#define PEER_REPORT "peer: "

#endif
