/* From the addresses of a trace to the kernel's own names for them. */
#include "lab/audit/audit.h"

#include <stdlib.h>

_Static_assert(2 * TRIPS_MAX_SITES + TRIPS_MAX_PATH <= AUDITOR_MAX_ADDRESSES, "all must fit");

static int compare(const void *a, const void *b)
{
    uint64_t left = *(const uint64_t *)a;
    uint64_t right = *(const uint64_t *)b;
    return (left > right) - (left < right);
}

size_t audit_addresses(const struct trips *trips, uint64_t addresses[AUDITOR_MAX_ADDRESSES])
{
    size_t count = 0;

    for (const struct flush_site *site = trips->sites; site < trips->sites + trips->site_count;
         site++) {
        addresses[count++] = site->address;
        if (site->caller != 0)
            addresses[count++] = site->caller;
    }
    for (size_t i = 0; i < trips->bad_path.length; i++)
        addresses[count++] = trips->bad_path.addresses[i];
    qsort(addresses, count, sizeof(*addresses), compare);
    return count;
}

static const struct function *function_at(const struct audit *audit, uint64_t address)
{
    for (size_t i = 0; i < audit->function_count; i++) {
        if (audit->functions[i].address == address)
            return &audit->functions[i];
    }
    return NULL;
}

json_t *audit_function(const struct audit *audit, uint64_t address)
{
    const struct function *function = function_at(audit, address);
    return function != NULL ? json_string(function->name) : json_sprintf("0x%lx", address);
}

/* A return to a function's very start is a retpoline's, and so a call. */
json_t *audit_bad_path(const struct audit *audit)
{
    const struct trip_path *path = &audit->trips.bad_path;
    json_t *names = json_array();

    for (size_t i = 0; i < path->length; i++) {
        const struct function *function = function_at(audit, path->addresses[i]);
        json_t *name = audit_function(audit, path->addresses[i]);

        if ((i == 0 || function == NULL || function->start != function->address) &&
            !json_equal(name, json_array_get(names, json_array_size(names) - 1)))
            json_array_append(names, name);
        json_decref(name);
    }
    return names;
}
