/*
 * What guests, the VMM and the hypervisor agree on with the lab. Only #defines belong here: the
 * build turns this file into abi/lab.inc for NASM.
 */
#ifndef ABI_LAB_H
#define ABI_LAB_H

/* A guest's ports. Any other port reads as all ones and ignores writes. */
#define LAB_PORT_UART 0x3f8 /* a 16550, eight ports */
#define LAB_PORT_EXIT 0xf4  /* the low byte of a write is the guest's exit status */

/* The victim device. Its registers are 32 bits wide. */
#define LAB_PORT_VICTIM 0x700
#define VICTIM_REQUEST  0x00 /* write a VICTIM_TAKE_ value: the victim's branch goes there */
#define VICTIM_BEGIN    0x04 /* write a LAB_TRAINING_ value: an experiment starts */
#define VICTIM_BRANCH   0x08 /* read the address of the victim's two-byte indirect jump */
#define VICTIM_T0       0x0c /* read the address of marker T0 */
#define VICTIM_T1       0x10 /* read the address of marker T1 */
#define VICTIM_MEASURE  0x14 /* write a LAB_TRAINING_ value: a measurement starts */
#define VICTIM_REVEAL   0x18 /* write the round's bit, after its neutral request */
#define VICTIM_LAP      0x1c /* write anything, many times in a row: the VMM times the trips */
#define VICTIM_FINISH   0x20 /* write anything: the measurement ends, and is logged */
#define VICTIM_PORTS    0x24

#define VICTIM_TAKE_T0      0
#define VICTIM_TAKE_T1      1
#define VICTIM_TAKE_NEUTRAL 2

#define LAB_TRAINING_TARGET  0
#define LAB_TRAINING_HISTORY 1
#define LAB_TRAINING_NONE    2 /* the control of a measurement */

/* The sink, which adds up the words that it is sent. Its registers are 32 bits wide. */
#define LAB_PORT_SINK   0x740
#define SINK_WORD       0x00 /* write a word */
#define SINK_COLLECTED  0x04 /* the same, but ring 0 collects the writes */
#define SINK_RING       0x08 /* write the guest-physical address of a ring of words */
#define SINK_RING_HEAD  0x0c /* write the count of all words put into the ring so far */
#define SINK_SUM        0x10 /* read the sum: each word turns it into sum * SINK_SUM_FACTOR + word */
#define SINK_PORTS      0x14
#define SINK_RING_WORDS 1024
#define SINK_SUM_FACTOR 3

/* The attacker's longest run of displacing branches. */
#define LAB_MAX_DISPLACED 32768

/* In one pass of the attacker's history: more than any known CPU remembers, which is 194. */
#define LAB_HISTORY_BRANCHES 200

/*
 * A mark is the instruction NOP DWORD [RAX + LAB_MARK_...]. It does nothing, but any emulator's
 * trace shows its bytes. A round mark follows the neutral request and reveals the round's bit, so
 * the model has made its prediction before it learns the answer.
 */
#define LAB_MARK_ROUND_0 0x414c0000
#define LAB_MARK_ROUND_1 0x414c0001

/* The benchmark marks the start of each piece of work with LAB_MARK_LAP plus one of these. */
#define LAB_MARK_LAP      0x414c0100
#define LAB_LAP_END       0
#define LAB_LAP_PORT      1
#define LAB_LAP_CPUID     2
#define LAB_LAP_WORDS     3
#define LAB_LAP_RING      4
#define LAB_LAP_COLLECTED 5
#define LAB_LAP_COUNT     6

/* Emulators have a debug port that reads as its own number. The log goes there if it exists. */
#define LAB_PORT_LOG 0xe9

/*
 * Log lines for people start with LAB_LOG_TEXT, and those for the lab with one of these words:
 *   @scenario defence=D profile=P clear=START-END ram=START-END   its guests are about to start;
 *                                                                 further keys are the trace's
 *   @stop STOP STATUS REASON                                      they have ended (enum vmm_stop)
 *   @done                                                         the last one has
 *   @fatal REASON                                                 Airlock cannot go on
 * The victim device adds, through the VMM's log call:
 *   airlock: vmm: experiment training=T branch=ADDRESS t0=ADDRESS t1=ADDRESS
 *   airlock: vmm: measurement training=T KEY=NUMBER ...           docs/measuring.md has the keys
 */
#define LAB_LOG_TEXT       "airlock: "
#define LAB_LOG_SCENARIO   "@scenario "
#define LAB_LOG_STOP       "@stop "
#define LAB_LOG_DONE       "@done"
#define LAB_LOG_FATAL      "@fatal "
#define LAB_LOG_VMM        "vmm: "
#define LAB_LOG_EXPERIMENT "experiment "
#define LAB_LOG_MEASURED   "measurement "

/* Where software cannot switch the trace, it logs one of these and waits for a nonzero answer. */
#define LAB_LOG_TRACE_ON  "@trace on"
#define LAB_LOG_TRACE_OFF "@trace off"
#define LAB_PORT_ANSWER   0x3ff /* the real UART's scratch register */

/* Sent on the serial port once: what precedes it is the firmware's, what follows is the guest's. */
#define LAB_CONSOLE_START "\r\n[Airlock console]\r\n"

#endif
