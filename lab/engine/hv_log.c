#include "lab/engine/hv_log.h"

#include "abi/lab.h"
#include "lab/system/fail.h"
#include "lab/trace/parse.h"

#include <stdlib.h>
#include <string.h>

static const char *after(const char *line, const char *prefix)
{
    return strncmp(line, prefix, strlen(prefix)) == 0 ? line + strlen(prefix) : NULL;
}

/* What the log tells people is in force, for the checker to hold against what is. */
static const struct {
    const char *start, *part; /* of a line */
    uint32_t claims, withdraws;
} statements[] = {
    {"VMSCAPE: ", "IBPB before exit", SCENARIO_CLAIMS_IBPB, 0},
    {"VMSCAPE: ", "Clear BHB before exit", SCENARIO_CLAIMS_CLEAR, 0},
    {"VMSCAPE: ", "IBPB on VMEXIT", SCENARIO_CLAIMS_EXIT_BARRIER, 0},
    {"Spectre v2 in ring 0: ", "legacy IBRS", SCENARIO_CLAIMS_LEGACY_IBRS, 0},
    {"this CPU refuses SPEC_CTRL", "", 0, SCENARIO_CLAIMS_LEGACY_IBRS},
    {"Spectre v2: ", ", BHB", SCENARIO_CLAIMS_ENTRY, 0},
    {"This core has ECBHB", "", 0, SCENARIO_CLAIMS_ENTRY},
};

static void note_statement(struct session *session, const char *text)
{
    for (size_t i = 0; i < COUNT_OF(statements); i++) {
        if (after(text, statements[i].start) != NULL && strstr(text, statements[i].part) != NULL) {
            session->claimed |= statements[i].claims;
            session->withdrawn |= statements[i].withdraws;
        }
    }
}

static void guest_placed(struct session *session, const char *record)
{
    if (session->guest_ram_count < COUNT_OF(session->guest_ram))
        session->guest_ram[session->guest_ram_count++] = strtoull(record, NULL, 16);
}

static void scenario_started(struct session *session, const char *record)
{
    char *words =
        must_format("%s architecture=%s", record, architecture_names[session->job->architecture]);
    struct parser parser = {.rest = text_of(words)};
    struct decoder *decoder = &session->decoder;
    struct scenario scenario;
    bool good = parse_range(&parser, "traps", &decoder->traps_start, &decoder->traps_end) &&
                parse_range(&parser, "ram", &session->ram_start, &session->ram_end) &&
                parse_scenario(&parser, &scenario);

    free(words);
    if (!good || session->started == session->job->scenario_count) {
        session_fail(session, "the hypervisor announced an unexpected scenario: %s", record);
        return;
    }
    /* A machine may lack the defence, and the log then says so; but it may not take another. */
    const struct asked *asked = &session->job->asked[session->started];
    if (asked->has_flush && scenario.defence != asked->flush && scenario.defence != DEFENCE_NONE) {
        session_fail(session, "the options ask for flush=%s, and the hypervisor chose %s",
                     defence_kinds[asked->flush].name, defence_kinds[scenario.defence].name);
        return;
    }
    if (asked->guest_barrier && scenario.defence == DEFENCE_IBPB) /* so this CPU has the barrier */
        session->claimed |= SCENARIO_CLAIMS_GUEST_BARRIER;
    scenario.flags |= asked->rare_ways ? SCENARIO_RARE_WAYS : 0;
    scenario.flags |= SCENARIO_DETAILED | (session->claimed & ~session->withdrawn);
    scenario.threads = (uint8_t)job_threads_per_core(session->job);
    session->claimed = session->withdrawn = 0;
    session->guest_ram_count = 0;
    snprintf(scenario.engine, sizeof(scenario.engine), "%s", session->engine->name);
    memcpy(scenario.code, session->job->code[session->started], sizeof(scenario.code));
    memset(session->guest_ended, 0, sizeof(session->guest_ended));
    session->defences[session->started++] = scenario.defence;
    decoder_note(&session->decoder, (struct event){.kind = EVENT_SCENARIO, .scenario = scenario});
}

static void experiment_started(struct session *session, const char *record)
{
    struct parser parser = {.rest = text_of(record)};
    struct experiment experiment;

    if (parse_experiment(&parser, &experiment))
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
        note_statement(session, text);
        if (after(text, LAB_LOG_GUEST) != NULL)
            guest_ended(session, after(text, LAB_LOG_GUEST));
        if (after(text, LAB_LOG_VMM LAB_LOG_EXPERIMENT) != NULL)
            experiment_started(session, after(text, LAB_LOG_VMM LAB_LOG_EXPERIMENT));
        else if (session->interactive)
            tell("%s", text);
    } else if (after(line, LAB_LOG_SCENARIO) != NULL) {
        scenario_started(session, after(line, LAB_LOG_SCENARIO));
    } else if (after(line, LAB_LOG_RAM) != NULL) {
        guest_placed(session, after(line, LAB_LOG_RAM));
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
