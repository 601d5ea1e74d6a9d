#include "lab/report/json.h"

#include "lab/system/fail.h"

#define DIGITS 4

json_t *json_report(void)
{
    return json_pack("{s:i}", "format", REPORT_FORMAT);
}

void json_put(json_t *object, const char *key, json_t *value)
{
    if (json_object_set_new(object, key, value) != 0)
        fail(STATUS_BAD_CALL, "out of memory");
}

json_t *json_count(uint64_t value)
{
    return json_integer((json_int_t)value);
}

json_t *json_range(const char *evidence, struct range counts)
{
    if (counts.samples == 0)
        return json_null();
    return json_pack("{s:s, s:o, s:o}", "evidence", evidence, "min", json_count(counts.min), "max",
                     json_count(counts.max));
}

json_t *json_text(const char *text)
{
    return text != NULL ? json_string(text) : json_null();
}

void json_print(json_t *report)
{
    json_dumpf(report, stdout, JSON_INDENT(2) | JSON_REAL_PRECISION(DIGITS));
    putchar('\n');
    json_decref(report);
}
