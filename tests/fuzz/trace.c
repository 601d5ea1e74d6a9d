/*
 * Reads each input as a trace, through to the page's data, and as what Bochs and QEMU print,
 * through the decoders of both architectures.
 */
#include "lab/engine/bochs_output.h"
#include "lab/engine/qemu_output.h"
#include "lab/html/data.h"
#include "tests/fuzz/fuzz.h"

static struct trace_reader reader;

static void replay(char *text, size_t size)
{
    struct report report = {.options = ""};
    FILE *file = fmemopen(text, size, "r");

    report_add_trace(&report, file, "the copy", NULL);
    json_decref(page_data(&report, file));
    fclose(file);
    free(report.scenarios);
    free(report.cells);
    free(report.this_machine);
}

/*
 * Few inputs have the right count in their end line. So the events before any error are written out
 * as a whole trace, and that is replayed. If it cannot be read back, the program ends.
 */
static enum trace_status read_trace(char *text, size_t size)
{
    char *copy = NULL;
    size_t copy_size = 0;
    FILE *from = fmemopen(text, size, "r");
    FILE *to = open_memstream(&copy, &copy_size);
    struct trace_writer writer;
    struct event event;
    bool has_scenario = false;

    trace_read_start(&reader, from);
    trace_write_start(&writer, to, "input");
    while (trace_read_event(&reader, &event)) {
        has_scenario = has_scenario || event.kind == EVENT_SCENARIO;
        trace_write_event(&writer, &event);
    }
    assert(reader.status == TRACE_COMPLETE || reader.error[0] != '\0');
    trace_write_end(&writer);
    fclose(from);
    fclose(to);
    if (has_scenario)
        replay(copy, copy_size);
    free(copy);
    return reader.status;
}

/* Without the last digit of its end line, a whole trace must not pass. */
static void cut_off(char *text, size_t size)
{
    while (text[size - 1] < '0' || text[size - 1] > '9')
        size--;
    enum trace_status status = read_trace(text, size - 1);
    assert(status != TRACE_COMPLETE || reader.events == 0); /* "end 00" has a digit to spare */
}

/* The checker and the model index their tables by these. */
static void check_event(void *context, const struct event *event)
{
    (void)context;
    assert(event->cpu < TRACE_MAX_CPUS);
    if (event->kind == EVENT_BRANCH)
        assert(event->branch.kind < BRANCH_KIND_COUNT && event->branch.length >= 1 &&
               event->branch.length <= LONGEST_INSTRUCTION);
}

static void switch_trace(struct session *session, bool on)
{
    (void)session;
    (void)on;
}

/* No dialect means Bochs. */
static void read_output(const uint8_t *data, size_t size, const struct qemu_dialect *dialect)
{
    static const struct engine engine = {.name = "input"};
    static struct job job = {.scenario_count = 2};
    static struct session session;
    struct bochs_output bochs = {.wanted = false};
    struct qemu_output qemu = {.dialect = dialect, .switch_trace = switch_trace};

    job.architecture = dialect == &qemu_arm64_dialect ? ARCHITECTURE_ARM64 : ARCHITECTURE_X86;
    memset(&session, 0, offsetof(struct session, streams));
    session.engine = &engine;
    session.job = &job;
    session.decoder.emit = check_event;
    session.decoder.architecture = job.architecture;

    for (const uint8_t *end;
         session.state == SESSION_RUNNING && (end = memchr(data, '\n', size)) != NULL;
         data = end + 1) {
        char *line = string_of(data, (size_t)(end - data));

        if (dialect != NULL)
            qemu_output_line(&session, &qemu, line);
        else
            bochs_output_line(&session, &bochs, line);
        free(line);
        size -= (size_t)(end + 1 - data);
    }
    free(session.transcript);
    free(qemu.blocks);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    char *text = string_of(data, size);

    if (read_trace(text, size) == TRACE_COMPLETE)
        cut_off(text, size);
    free(text);
    read_output(data, size, NULL);
    read_output(data, size, &qemu_x86_dialect);
    read_output(data, size, &qemu_arm64_dialect);
    return 0;
}
