#include "lab/trace/file.h"

bool trace_join(FILE *to, FILE *const *traces, size_t count)
{
    static struct trace_reader reader;
    struct trace_writer writer;
    struct event event;

    for (size_t i = 0; i < count; i++) {
        rewind(traces[i]);
        trace_read_start(&reader, traces[i]);
        if (i == 0)
            trace_write_start(&writer, to, reader.engine);
        while (trace_read_event(&reader, &event))
            trace_write_event(&writer, &event);
        if (reader.status != TRACE_COMPLETE)
            return false;
    }
    return count > 0 && trace_write_end(&writer);
}
