/* Runs inside the Linux guest, and sends traffic through the kernel's own drivers. */
#include "abi/traffic.h"
#include "abi/lab.h"
#include "lib/base.h"

#include <arpa/inet.h>
#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/io.h>
#include <sys/socket.h>
#include <sys/time.h>
#include <termios.h>
#include <unistd.h>

#define SERIAL_PORT    "/dev/ttyS0"
#define DISK           "/dev/vda"
#define ECHO_SECONDS   10
#define WARM_UP_ROUNDS 2

#define MARK(lap) __asm__ volatile("nopl %c0(%%rax)" : : "i"(LAB_MARK_LAP + (lap)) : "memory")

struct files {
    int serial, disk, sink;
};

static _Alignas(PAGE_SIZE) char buffer[PAGE_SIZE];

static void require(bool succeeded, const char *action)
{
    if (succeeded)
        return;
    fprintf(stderr, "traffic: cannot %s: %s\n", action, strerror(errno));
    exit(EXIT_FAILURE);
}

static int connect_to(uint16_t port)
{
    const struct sockaddr_in far_end = {
        .sin_family = AF_INET, .sin_port = htons(port), .sin_addr = {htonl(FAR_END_ADDRESS)}};
    int udp = socket(AF_INET, SOCK_DGRAM, 0);

    require(udp >= 0 && connect(udp, (const struct sockaddr *)&far_end, sizeof(far_end)) == 0,
            "reach the far end");
    return udp;
}

static void write_all(int file, unsigned count, size_t size)
{
    for (unsigned i = 0; i < count; i++)
        require(write(file, buffer, size) == (ssize_t)size, "write");
}

/* Returns the size of the answer, which is in the buffer. */
static int echo(const char *text)
{
    const struct timeval patience = {.tv_sec = ECHO_SECONDS};
    int udp = connect_to(FAR_END_ECHO);

    setsockopt(udp, SOL_SOCKET, SO_RCVTIMEO, &patience, sizeof(patience));
    require(send(udp, text, strlen(text), 0) >= 0, "send");
    ssize_t size = recv(udp, buffer, sizeof(buffer), 0);
    require(size >= 0, "get an echo");
    close(udp);
    return (int)size;
}

/* The devices answer at once, so each write has been served, interrupt and all, when it returns. */
static void send_traffic(const struct files *files)
{
    MARK(TRAFFIC_SERIAL);
    write_all(files->serial, TRAFFIC_SERIAL_WRITES, TRAFFIC_SERIAL_SIZE);
    MARK(LAB_LAP_END);
    MARK(TRAFFIC_BLOCK);
    write_all(files->disk, TRAFFIC_BLOCK_WRITES, TRAFFIC_BLOCK_SIZE);
    MARK(LAB_LAP_END);
    MARK(TRAFFIC_UDP);
    write_all(files->sink, TRAFFIC_UDP_WRITES, TRAFFIC_UDP_SIZE);
    MARK(LAB_LAP_END);
}

/* The echo settles ARP, and the first rounds take the page faults and fill the kernel's pools. */
static void bench(void)
{
    struct files files = {.serial = open(SERIAL_PORT, O_WRONLY | O_NOCTTY)};

    require(files.serial >= 0, "open " SERIAL_PORT);
    files.disk = open(DISK, O_WRONLY | O_DIRECT);
    require(files.disk >= 0, "open " DISK ", which --disk gives");
    files.sink = connect_to(FAR_END_SINK);
    require(ioperm(WINDOW_PORT, 1, 1) == 0, "use the window's port");
    echo("ready");
    memset(buffer, 'x', sizeof(buffer));
    tcdrain(files.serial);

    outb(WINDOW_MUTED, WINDOW_PORT);
    for (unsigned i = 0; i < WARM_UP_ROUNDS; i++)
        send_traffic(&files);
    outb(WINDOW_MUTED | WINDOW_OPEN, WINDOW_PORT);
    send_traffic(&files);
    outb(0, WINDOW_PORT);
}

int main(int argc, char **argv)
{
    if (argc == 2 && strcmp(argv[1], "bench") == 0) {
        bench();
    } else if (argc == 3 && strcmp(argv[1], "echo") == 0) {
        printf("%.*s\n", echo(argv[2]), buffer);
    } else {
        fputs("Usage: traffic echo TEXT   send TEXT to the far end, and print its answer\n"
              "       traffic bench       send the benchmark's traffic, in a trace window\n",
              stderr);
        return EXIT_FAILURE;
    }
    return EXIT_SUCCESS;
}
