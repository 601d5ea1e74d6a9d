/*
 * The attacker guest: a measuring instrument for the VMM's victim device, which gives it the
 * addresses. It trains from guest ring 3, the least privilege that a guest has.
 *
 * Options: training=target|history rounds=N seed=N displace=N
 */
#include "abi/lab.h"
#include "guest/attacker/trainer.h"
#include "guest/runtime/runtime.h"
#include "lib/string.h"
#include "lib/x86.h"

#define DEFAULT_ROUNDS 64
#define FIRST_FREE     (3 * MIB) /* our own image ends below this */
#define MARK(value)    __asm__ volatile("nopl %c0(%%rax)" : : "i"(value))

static struct plan plan;

void victim_request(uint32_t take)
{
    outl(LAB_PORT_VICTIM + VICTIM_REQUEST, take);
}

void reveal_bit(bool bit)
{
    if (bit)
        MARK(LAB_MARK_ROUND_1);
    else
        MARK(LAB_MARK_ROUND_0);
}

/* Guest memory is mapped one to one, so any address in RAM can hold a copy of the VMM's code. */
static uint64_t place_at_victim(uint16_t address_register, const uint8_t *code, size_t size)
{
    uint64_t address = inl(LAB_PORT_VICTIM + address_register);
    uint64_t ram_end = MIB + multiboot_info->upper_kib * KIB;

    if (address < FIRST_FREE || !range_fits(address, size, MIN(ram_end, GIB))) {
        print("attacker: there is no victim device, or its address 0x%lx is not free RAM here\n",
              address);
        guest_exit(GUEST_STATUS_BAD_OPTION);
    }
    memcpy((void *)address, code, size);
    return address;
}

static void mirror_victim(void)
{
    static const uint8_t jump_through_rdi[] = {0xff, 0x27};
    static const uint8_t ret[] = {0xc3};

    plan.alias = (void (*)(const uint64_t *))place_at_victim(VICTIM_BRANCH, jump_through_rdi,
                                                             sizeof(jump_through_rdi));
    plan.markers[0] = place_at_victim(VICTIM_T0, ret, sizeof(ret));
    plan.markers[1] = place_at_victim(VICTIM_T1, ret, sizeof(ret));
}

static void attack(void)
{
    outl(LAB_PORT_VICTIM + VICTIM_BEGIN, plan.training);
    trainer_run(&plan);
}

int guest_main(const char *cmdline)
{
    if (option_is(cmdline, "training", "target")) {
        plan.training = LAB_TRAINING_TARGET;
    } else if (option_is(cmdline, "training", "history")) {
        plan.training = LAB_TRAINING_HISTORY;
    } else {
        print("attacker: give training=target or training=history on the command line\n");
        return GUEST_STATUS_BAD_OPTION;
    }
    plan.rounds = option_number(cmdline, "rounds", DEFAULT_ROUNDS);
    plan.seed = option_number(cmdline, "seed", 1);
    plan.displacements = option_number(cmdline, "displace", 1);
    mirror_victim();
    run_in_ring3(attack);
}
