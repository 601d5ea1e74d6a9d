#include "lab/engine/hv_log.h"

#include "abi/lab.h"
#include "lab/system/fail.h"

#include <stdlib.h>
#include <string.h>

static const char *after(const char *line, const char *prefix)
{
    return strncmp(line, prefix, strlen(prefix)) == 0 ? line + strlen(prefix) : NULL;
}

static const char *value_of(const char *record, const char *key)
{
    const char *found = strstr(record, key);
    return found != NULL ? found + strlen(key) : "";
}

static bool value_is(const char *record, const char *key, const char *word)
{
    const char *rest = after(value_of(record, key), word);
    return rest != NULL && (*rest == ' ' || *rest == '\0');
}

/* The index of the key's value among `names`, or `count`. */
static size_t value_among(const char *record, const char *key, const char *const *names,
                          size_t count)
{
    size_t index = 0;
    while (index < count && !value_is(record, key, names[index]))
        index++;
    return index;
}

static uint64_t address_of(const char *record, const char *key)
{
    return strtoull(value_of(record, key), NULL, 16);
}

static void read_range(const char *record, const char *key, uint64_t *start, uint64_t *end)
{
    *start = address_of(record, key);
    *end = address_of(value_of(record, key), "-");
}

static void scenario_started(struct session *session, const char *record)
{
    struct scenario scenario = {
        .defence = (enum defence)value_among(record, "defence=", defence_names, DEFENCE_COUNT),
        .architecture = session->job->architecture,
    };

    if (scenario.defence == DEFENCE_COUNT || session->started == session->job->scenario_count) {
        session_fail(session, "the hypervisor announced an unexpected scenario: %s", record);
        return;
    }
    for (size_t i = 0; i < CPU_PROFILE_COUNT; i++) {
        if (value_is(record, "profile=", cpu_profiles[i].name))
            scenario.profile = &cpu_profiles[i];
    }
    read_range(record, "clear=", &scenario.clear_start, &scenario.clear_end);
    scenario.bhb_outer = (uint8_t)strtoul(value_of(record, "counts="), NULL, 10);
    scenario.bhb_inner = (uint8_t)strtoul(value_of(value_of(record, "counts="), ","), NULL, 10);
    scenario.legacy_ibrs = value_is(record, "legacy-ibrs=", "1");
    scenario.guest_barrier = value_is(record, "guest-barrier=", "1");
    read_range(record, "traps=", &session->decoder.traps_start, &session->decoder.traps_end);
    read_range(record, "ram=", &session->ram_start, &session->ram_end);
    snprintf(scenario.engine, sizeof(scenario.engine), "%s", session->engine->name);
    memcpy(scenario.code, session->job->code[session->started], sizeof(scenario.code));
    memset(session->guest_ended, 0, sizeof(session->guest_ended));
    session->defences[session->started++] = scenario.defence;
    decoder_note(&session->decoder, (struct event){.kind = EVENT_SCENARIO, .scenario = scenario});
}

static void experiment_started(struct session *session, const char *record)
{
    struct experiment experiment = {
        .training = (enum training)value_among(record, "training=", training_names, TRAINING_COUNT),
        .branch = address_of(record, "branch="),
        .t0 = address_of(record, "t0="),
        .t1 = address_of(record, "t1="),
    };

    if (experiment.training != TRAINING_COUNT)
        decoder_note(&session->decoder,
                     (struct event){.kind = EVENT_EXPERIMENT, .experiment = experiment});
}

static void scenario_stopped(struct session *session, const char *record)
{
    char *rest = NULL;

    if (session->stopped == session->started)
        return;
    struct stop *stop = &session->stops[session->stopped++];
    stop->how = (enum vmm_stop)strtoul(record, &rest, 10);
    stop->status = (uint8_t)strtoul(rest, &rest, 10);
    snprintf(stop->reason, sizeof(stop->reason), "%s", rest + (*rest == ' '));

    if (!session->interactive)
        return;
    console_flush(&session->console, false);
    if (session->job->scenario_count > 1)
        tell("scenario %zu: %s", session->stopped, stop->reason);
    else
        tell("%s", stop->reason);
}

static void guest_ended(struct session *session, const char *record)
{
    char *rest = NULL;
    uint64_t index = strtoul(record, &rest, 10);

    if (rest != record && index < COUNT_OF(session->guest_ended))
        session->guest_ended[index] = true;
}

const char *log_bytes_add(struct log_bytes *log, char byte)
{
    log->text[log->size] = byte;
    log->size = byte == '\0' ? 0 : MIN(log->size + 1, sizeof(log->text) - 1);
    return byte == '\0' ? log->text : NULL;
}

static void keep_line(struct session *session, const char *line)
{
    size_t size = strlen(line) + 1;

    session->transcript = must_grow(session->transcript, session->transcript_size + size + 1);
    snprintf(session->transcript + session->transcript_size, size + 1, "%s\n", line);
    session->transcript_size += size;
}

bool hv_log_owns(const char *line)
{
    return line[0] == '@' || after(line, LAB_LOG_TEXT) != NULL;
}

void hv_log_line(struct session *session, const char *line)
{
    const char *text = after(line, LAB_LOG_TEXT);

    if (!session->interactive)
        keep_line(session, line);
    if (text != NULL) {
        if (after(text, LAB_LOG_GUEST) != NULL)
            guest_ended(session, after(text, LAB_LOG_GUEST));
        if (after(text, LAB_LOG_VMM LAB_LOG_EXPERIMENT) != NULL)
            experiment_started(session, text);
        else if (session->interactive)
            tell("%s", text);
    } else if (after(line, LAB_LOG_SCENARIO) != NULL) {
        scenario_started(session, line);
    } else if (after(line, LAB_LOG_STOP) != NULL) {
        scenario_stopped(session, after(line, LAB_LOG_STOP));
    } else if (after(line, LAB_LOG_FATAL) != NULL) {
        session_fail(session, "%s", after(line, LAB_LOG_FATAL));
    } else if (strcmp(line, LAB_LOG_DONE) == 0) {
        if (session->stopped == session->job->scenario_count)
            session->state = SESSION_DONE;
        else
            session_fail(session, "the hypervisor ended after %zu of %zu scenarios",
                         session->stopped, session->job->scenario_count);
    }
}
