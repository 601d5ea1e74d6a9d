/* Several traces as one, in which each scenario still names the engine that it ran on. */
#include "lab/trace/file.h"
#include "tests/unit/unit.h"

#include <stdlib.h>

#define VMX_EVENTS "0 0 scenario defence=ibpb engine=bochs clear=1-2\n0 3 mode host-user\n"
#define SVM_EVENTS "0 0 scenario defence=none profile=zen4 engine=qemu clear=0-0\n"
#define VMX_TRACE  "airlock-trace 1\nengine bochs\n" VMX_EVENTS "end 2\n"
#define SVM_TRACE  "airlock-trace 1\nengine qemu\n" SVM_EVENTS "end 1\n"

static char joined[512];

/* Left at its end, as a session leaves the trace that it has written. */
static FILE *file_with(const char *text)
{
    FILE *file = tmpfile();
    assert_non_null(file);
    fputs(text, file);
    return file;
}

static bool join(const char *first, const char *second, size_t count, size_t room)
{
    FILE *traces[] = {file_with(first), file_with(second)};
    FILE *to = fmemopen(memset(joined, 0, sizeof(joined)), room, "w");

    assert_non_null(to);
    bool done = trace_join(to, traces, count);
    fclose(to);
    fclose(traces[0]);
    fclose(traces[1]);
    return done;
}

TEST(two_traces_get_one_head_and_one_end)
{
    assert_true(join(VMX_TRACE, SVM_TRACE, 2, sizeof(joined)));
    assert_string_equal(joined, "airlock-trace 1\nengine bochs\n" VMX_EVENTS SVM_EVENTS "end 3\n");
}

TEST(one_trace_stays_as_it_is_and_none_is_no_trace)
{
    assert_true(join(SVM_TRACE, "", 1, sizeof(joined)));
    assert_string_equal(joined, SVM_TRACE);
    assert_false(join("", "", 0, sizeof(joined)));
}

TEST(a_part_that_is_cut_off_or_no_trace_leaves_the_whole_without_an_end)
{
    static const char *const bad[] = {("airlock-trace 1\nengine qemu\n" SVM_EVENTS), "", "text\n"};

    for (size_t i = 0; i < COUNT_OF(bad); i++) {
        assert_false(join(VMX_TRACE, bad[i], 2, sizeof(joined)));
        assert_null(strstr(joined, "\nend "));
        assert_false(join(bad[i], VMX_TRACE, 2, sizeof(joined)));
        assert_null(strstr(joined, "\nend "));
    }
}

TEST(a_failed_write_is_reported)
{
    assert_false(join(VMX_TRACE, SVM_TRACE, 2, 8));
}
