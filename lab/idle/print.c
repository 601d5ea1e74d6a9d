/* The idle demo's table, as text and as JSON. */
#include "lab/idle/idle.h"
#include "lab/report/json.h"
#include "lab/report/text.h"
#include "lab/system/files.h"

#include <stdio.h>

/* Cited: millions of packets a second, with the idle sibling holding IBRS and without. */
#define CITED_HELD    7.8
#define CITED_DROPPED 10.4
#define CITED_SOURCE  "Waiman Long, Linux series \"Disable IBRS when idle\", version 2, 2023"

static double share(const struct idle_row *row)
{
    return (double)row->held / (double)row->busy;
}

static bool is_comparable(const struct idle_row *rows, size_t index)
{
    return rows[index].legacy_ibrs && rows[index].wake_ups.samples > 0 &&
           rows[IDLE_BASELINE].wake_ups.samples > 0;
}

static int64_t added(const struct idle_row *rows, size_t index)
{
    return (int64_t)(rows[index].wake_ups.min - rows[IDLE_BASELINE].wake_ups.min);
}

void idle_print_text(const struct idle_row rows[IDLE_SETTING_COUNT])
{
    puts("CPU 0 forwards packets in ring 3, and its SMT sibling idles (observed, bochs):\n");
    printf("%-40s %-13s %9s %8s %6s\n", "boot options", "sibling", "held IBRS", "wake-up", "added");
    for (size_t i = 0; i < IDLE_SETTING_COUNT; i++) {
        printf("%-40s %-13s %8.1f%%", idle_settings[i].options, idle_settings[i].sibling,
               100 * share(&rows[i]));
        if (rows[i].wake_ups.samples > 0)
            printf(" %8lu", rows[i].wake_ups.min);
        if (is_comparable(rows, i))
            printf(" %6ld", added(rows, i));
        putchar('\n');
    }
    putchar('\n');
    print_wrapped(0, "Held: the share of the loop's instructions during which the sibling had IBRS "
                     "set. Only legacy IBRS slows the loop, so eIBRS is left on. Wake-up: "
                     "instructions from MWAIT to ring 3. Added: by putting IBRS back; one of them "
                     "is a WRMSR, which costs far more than the rest.");
    putchar('\n');
    print_paragraph(
        "Throughput is not measured here, since an emulator has no sibling to slow. Cited: "
        "%.1f million packets a second with IBRS held, and %.1f without (%s). %s.",
        CITED_HELD, CITED_DROPPED, CITED_SOURCE,
        with_advice("A USB image measures it on real hardware", REMEDY_IMAGE));
}

void idle_print_json(const struct idle_row rows[IDLE_SETTING_COUNT])
{
    json_t *root = json_report();
    json_t *settings = json_array();

    for (size_t i = 0; i < IDLE_SETTING_COUNT; i++) {
        const struct range *wake_ups = &rows[i].wake_ups;
        json_t *row = json_pack("{s:s, s:s, s:s, s:f}", "options", idle_settings[i].options,
                                "sibling", idle_settings[i].sibling, "evidence", "observed",
                                "ibrs_share", share(&rows[i]));
        json_put(row, "wake_ups", json_count(wake_ups->samples));
        json_put(row, "wake_up_instructions",
                 wake_ups->samples > 0 ? json_count(wake_ups->min) : json_null());
        json_put(row, "added_instructions",
                 is_comparable(rows, i) ? json_integer(added(rows, i)) : json_null());
        json_array_append_new(settings, row);
    }
    json_put(root, "engine", json_string("bochs"));
    json_put(root, "settings", settings);
    json_put(root, "throughput",
             json_pack("{s:s, s:f, s:f, s:s}", "evidence", "cited", "million_packets_held",
                       CITED_HELD, "million_packets_dropped", CITED_DROPPED, "source",
                       CITED_SOURCE));
    json_print(root);
}
