/*
 * A guest that plays a script on the machine's CPUs. Its command line is the script: steps, each
 * NAME or NAME=NUMBER. They are for the scenario's first guest, and after the word guest=N for that
 * one. docs/cpus.md lists them.
 */
#include "abi/lab.h"
#include "abi/vmm.h"
#include "guest/runtime/runtime.h"
#include "lib/string.h"
#include "lib/x86.h"

#define MARK(lap) __asm__ volatile("nopl %c0(%%rax)" : : "i"(LAB_MARK_LAP + (lap)) : "memory")

static uint32_t sleep_for(uint32_t microseconds)
{
    outl(LAB_PORT_CPUS + CPUS_ALARM, microseconds);
    __asm__ volatile("hlt");
    return inl(LAB_PORT_CPUS + CPUS_RESULT);
}

static uint32_t act_on(uint16_t port, uint32_t cpu)
{
    outl(LAB_PORT_CPUS + port, cpu);
    int32_t result = (int32_t)inl(LAB_PORT_CPUS + CPUS_RESULT);

    if (result >= 0)
        return (uint32_t)result;
    print("CPU %u: %s\n", cpu,
          result == VMM_ERROR_DENIED ? "this guest may not reach other CPUs; --control allows it"
          : result == VMM_ERROR_BUSY ? "a guest is still running there"
                                     : "there is no such CPU");
    guest_exit(1);
}

/* It asks for all before it prints, since printing is slow and the others move on. */
static void dump(uint32_t unused)
{
    uint32_t values[VMM_MAX_CPUS];
    uint32_t count = MIN(inl(LAB_PORT_CPUS + CPUS_COUNT), VMM_MAX_CPUS);

    (void)unused;
    for (uint32_t cpu = 0; cpu < count; cpu++)
        values[cpu] = act_on(CPUS_SPEC_CTRL, cpu);
    for (uint32_t cpu = 0; cpu < count; cpu++)
        print("CPU %u: 0x%x\n", cpu, values[cpu]);
}

static void sleep(uint32_t microseconds)
{
    sleep_for(microseconds);
}

static void await(uint32_t unused)
{
    (void)unused;
    sleep_for(CPUS_NO_ALARM);
}

static void nap(uint32_t microseconds)
{
    while (!(sleep_for(microseconds) & VMM_WAKE_CALL))
        continue;
}

static void spin(uint32_t turns)
{
    while (turns-- > 0)
        spin_pause();
}

static void wake(uint32_t cpu)
{
    act_on(CPUS_WAKE, cpu);
}

static void offline(uint32_t cpu)
{
    act_on(CPUS_OFFLINE, cpu);
}

static void online(uint32_t cpu)
{
    act_on(CPUS_ONLINE, cpu);
}

static void packets(uint32_t count)
{
    MARK(LAB_LAP_PACKETS);
    outl(LAB_PORT_PACKETS, count);
    MARK(LAB_LAP_END);
}

static void where(uint32_t unused)
{
    (void)unused;
    print("guest %u on CPU %u of %u\n", inl(LAB_PORT_CPUS + CPUS_GUEST),
          inl(LAB_PORT_CPUS + CPUS_OWN), inl(LAB_PORT_CPUS + CPUS_COUNT));
}

static const struct step {
    const char *name;
    bool takes_number;
    void (*take)(uint32_t number);
} steps[] = {
    {"guest", true, NULL},    {"where", false, where},    {"dump", false, dump},
    {"sleep", true, sleep},   {"await", false, await},    {"nap", true, nap},
    {"spin", true, spin},     {"wake", true, wake},       {"offline", true, offline},
    {"online", true, online}, {"packets", true, packets},
};

static const struct step *find_step(struct text word)
{
    struct text value = word;
    size_t index = text_find(text_split(&value, '='), NAMES(steps, COUNT_OF(steps)), text_is);

    if (index < COUNT_OF(steps) && steps[index].takes_number == (value.start != NULL))
        return &steps[index];
    print("%.*s: there is no such step; the steps are", (int)text_length(word), word.start);
    for (const struct step *step = steps; step < steps + COUNT_OF(steps); step++)
        print(" %s%s", step->name, step->takes_number ? "=N" : "");
    print("\n");
    guest_exit(GUEST_STATUS_BAD_OPTION);
}

/* No guest is `me` on a dry run, which only finds mistakes. */
static void play(struct text script, uint32_t me)
{
    uint32_t addressed = 0;

    for (struct text word; text_length(word = text_next_word(&script)) != 0;) {
        const struct step *step = find_step(word);
        uint32_t number = (uint32_t)MIN(option_number_in(word, step->name, 0), UINT32_MAX - 1);

        if (step->take == NULL)
            addressed = number;
        else if (addressed == me)
            step->take(number);
    }
}

int guest_main(const char *cmdline)
{
    struct text script = text_of(cmdline);

    text_next_word(&script); /* the image's name */
    struct text rest = script;
    if (text_length(text_next_word(&rest)) == 0)
        where(0);
    play(script, UINT32_MAX);
    play(script, inl(LAB_PORT_CPUS + CPUS_GUEST));
    return 0;
}
