/* The lab sits between gdb and QEMU's stub. It passes on all but the requests for guest memory. */
#include "lab/debug/debugger.h"

#include "lab/debug/guest_view.h"
#include "lab/debug/packet.h"
#include "lab/debug/script.h"
#include "lab/engine/platform.h"
#include "lab/system/fail.h"
#include "lib/formats/elf.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/epoll.h>
#include <sys/socket.h>
#include <sys/un.h>
#include <unistd.h>

#define INTERRUPT   '\003'
#define ACKNOWLEDGE "+"

static int sources; /* an epoll set of the three below, which the session watches as one */
static int listener;
static int stub;
static int gdb = -1;

static int qemu_end;
static bool booted;
static char *gdb_command;
static uint64_t cpu; /* the one whose memory gdb sees */
static struct guest_view view;
static struct packet from_gdb, from_stub;

static int must(int result)
{
    if (result < 0)
        fail(STATUS_BAD_CALL, "cannot make the socket for gdb: %s", strerror(errno));
    return result;
}

static void watch(int source, int change)
{
    epoll_ctl(sources, change, source, &(struct epoll_event){.events = EPOLLIN, .data.fd = source});
}

static void check_flags(const struct arguments *arguments, const char *engine)
{
    if (arguments->given[FLAG_TRACE] != NULL)
        fail(STATUS_BAD_CALL, "--gdb cannot go with --trace, which stops and starts the machine");
    if (arguments->given[FLAG_CONFIG] != NULL)
        fail(STATUS_BAD_CALL, "--gdb cannot go with --config: it loads the symbols of one GUEST");
    if (strcmp(arguments->engine, ENGINE_AUTO) != 0 && strcmp(arguments->engine, engine) != 0)
        fail(STATUS_BAD_CALL, "--gdb needs the %s engine for this guest, not %s", engine,
             arguments->engine);
}

static void find_entry(enum architecture architecture)
{
    struct path path = platform_file(architecture, "hv.elf");
    struct bytes file = read_file(path.text, MAX_INPUT_SIZE);
    struct elf elf;
    const char *problem = elf_read(&elf, file.data, file.size);
    const struct elf_segment *code = &elf.segments[0];

    if (problem == NULL &&
        !range_fits(elf.entry - code->virtual_address, sizeof(view.host_word), code->file_size))
        problem = "its entry point is not in its first segment";
    if (problem != NULL)
        fail(STATUS_BAD_CALL, "cannot use %s: %s", path.text, problem);
    view.host_address = elf.entry;
    memcpy(&view.host_word, file.data + code->file_offset + (elf.entry - code->virtual_address),
           sizeof(view.host_word));
    free(file.data);
}

static void listen_in(const char *folder)
{
    struct sockaddr_un address = {.sun_family = AF_UNIX};
    struct path path = path_of("%s/" SCRIPT_SOCKET_NAME, folder);

    if (strlen(path.text) >= sizeof(address.sun_path) || strchr(path.text, '\n') != NULL)
        fail(STATUS_BAD_CALL, "%s cannot name a socket: set TMPDIR to a shorter, plain path",
             path.text);
    memcpy(address.sun_path, path.text, strlen(path.text));
    listener = must(socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0));
    must(bind(listener, (const struct sockaddr *)&address, sizeof(address)));
    must(listen(listener, 1));
}

static const char *const *debugger_arguments(void)
{
    static const char *arguments[] = {"-chardev", NULL, "-gdb", "chardev:gdb", "-S", NULL};
    int ends[2];

    must(socketpair(AF_UNIX, SOCK_STREAM, 0, ends));
    fcntl(ends[0], F_SETFD, FD_CLOEXEC);
    view.stub = stub = ends[0];
    qemu_end = ends[1];
    arguments[1] = must_format("socket,id=gdb,fd=%d", qemu_end);
    return arguments;
}

static void stopped_at_entry(struct session *session)
{
    packet_ask(stub, "z0,%lx,1", view.host_address);
    booted = true;
    session->booting = NULL;
    tell("stopped at the hypervisor's first instruction. In another terminal, run:\n\n    %s\n",
         gdb_command);
    watch(listener, EPOLL_CTL_ADD);
}

/* The stub's threads are the CPUs, counted from 1. "0" and "-1" leave the choice as it is. */
static void select_thread(const char *name)
{
    char *rest = NULL;
    long thread = strtol(name + (name[0] == 'p'), &rest, 16);

    if (name[0] == 'p')
        thread = *rest == '.' ? strtol(rest + 1, NULL, 16) : 0;
    if (thread > 0)
        cpu = (uint64_t)thread - 1;
}

static void serve_reply(struct session *session, const char *reply)
{
    const char *thread = reply[0] == 'T' ? strstr(reply, "thread:") : NULL;

    if (thread != NULL)
        select_thread(thread + strlen("thread:"));
    if (booted)
        return;
    if (thread == NULL)
        packet_send(stub, "c"); /* the breakpoint is set */
    else
        stopped_at_entry(session);
}

static void serve_stub(struct session *session)
{
    char bytes[PACKET_SIZE];
    ssize_t size = read(stub, bytes, sizeof(bytes));

    if (size <= 0)
        watch(stub, EPOLL_CTL_DEL);
    else if (gdb >= 0)
        packet_send_bytes(gdb, bytes, (size_t)size);

    for (ssize_t i = 0; i < size; i++) {
        if (packet_add(&from_stub, bytes[i]))
            serve_reply(session, from_stub.text);
    }
}

static void serve_request(const struct session *session, const char *request)
{
    /* Each CPU has a copy of the guest, and their memories lie side by side. */
    uint64_t share = (session->ram_end - session->ram_start) / session->job->guest_count;

    if (strncmp(request, "Hg", strlen("Hg")) == 0)
        select_thread(request + strlen("Hg"));
    view.ram_start = session->ram_start + cpu * share;
    view.ram_end = view.ram_start + share;
    bool is_x86 = session->job->architecture == ARCHITECTURE_X86;
    const char *reply = is_x86 ? guest_view_answer(&view, request) : NULL;

    if (reply == NULL) {
        packet_send(stub, request);
        return;
    }
    packet_send_bytes(gdb, ACKNOWLEDGE, strlen(ACKNOWLEDGE));
    packet_send(gdb, reply);
}

static void serve_gdb(const struct session *session)
{
    char bytes[PACKET_SIZE];
    ssize_t size = read(gdb, bytes, sizeof(bytes));

    for (ssize_t i = 0; i < size; i++) {
        if (bytes[i] == INTERRUPT && from_gdb.place == PACKET_OUTSIDE)
            packet_send_bytes(stub, &bytes[i], 1);
        else if (packet_add(&from_gdb, bytes[i]))
            serve_request(session, from_gdb.text);
    }
    if (size > 0)
        return;
    watch(gdb, EPOLL_CTL_DEL);
    close(gdb);
    gdb = -1;
    watch(listener, EPOLL_CTL_ADD);
}

/* An earlier gdb may have left the machine running. If so, the stub reports this stop first. */
static void stop_machine(void)
{
    static const char nudge[] = {'+', INTERRUPT};

    packet_send_bytes(stub, nudge, sizeof(nudge));
    for (const char *reply = packet_ask(stub, "qAttached"); reply[0] == 'T';)
        reply = packet_receive(stub);
}

static void admit_gdb(void)
{
    gdb = accept4(listener, NULL, NULL, SOCK_CLOEXEC);
    if (gdb < 0)
        return;
    stop_machine();
    from_gdb.place = PACKET_OUTSIDE;
    watch(listener, EPOLL_CTL_DEL);
    watch(gdb, EPOLL_CTL_ADD);
}

static void on_ready(struct session *session)
{
    struct epoll_event event;

    if (epoll_wait(sources, &event, 1, 0) != 1)
        return;
    if (event.data.fd == stub)
        serve_stub(session);
    else if (event.data.fd == gdb)
        serve_gdb(session);
    else
        admit_gdb();
}

static void debugger_watch(struct session *session)
{
    close(qemu_end);
    sources = must(epoll_create1(EPOLL_CLOEXEC));
    watch(stub, EPOLL_CTL_ADD);
    session_watch(session, sources, on_ready);

    char *request = must_format("Z0,%lx,1", view.host_address);
    packet_send(stub, request);
    free(request);
}

void debugger_open(struct session *session, const struct arguments *arguments)
{
    enum architecture architecture = session->job->architecture;
    const char *engine = architecture == ARCHITECTURE_X86 ? qemu_engine.name : qemu_arm_engine.name;

    check_flags(arguments, engine);
    session->engine = engine_choose_for(architecture, engine, false);
    session->debugger_arguments = debugger_arguments;
    session->debugger_watch = debugger_watch;
    find_entry(architecture);

    struct path folder = scratch_folder();
    listen_in(folder.text);
    gdb_command = script_write(folder.text, architecture, session->job->files[0].path,
                               arguments->given[FLAG_VMM]);
}

void debugger_close(int status)
{
    char reply[sizeof("Wff")];

    snprintf(reply, sizeof(reply), "W%02x", (uint8_t)status);
    if (gdb >= 0)
        packet_send(gdb, reply);
}
