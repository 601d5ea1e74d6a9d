#include "lab/debug/packet.h"

#include <ctype.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <unistd.h>

bool packet_add(struct packet *packet, char byte)
{
    switch (packet->place) {
    case PACKET_OUTSIDE:
        packet->size = 0;
        packet->place = byte == '$' ? PACKET_TEXT : PACKET_OUTSIDE;
        return false;
    case PACKET_TEXT:
        if (byte == '#')
            packet->place = PACKET_CHECKSUM_HIGH;
        else if (packet->size + 1 < sizeof(packet->text))
            packet->text[packet->size++] = byte;
        return false;
    case PACKET_CHECKSUM_HIGH:
        packet->place = PACKET_CHECKSUM_LOW;
        return false;
    default:
        packet->text[packet->size] = '\0';
        packet->place = PACKET_OUTSIDE;
        return true;
    }
}

void packet_send_bytes(int socket, const char *bytes, size_t size)
{
    send(socket, bytes, size, MSG_NOSIGNAL);
}

void packet_send(int socket, const char *text)
{
    char framed[PACKET_SIZE + sizeof("$#00")];
    uint8_t sum = 0;

    for (const char *c = text; *c != '\0'; c++)
        sum += (uint8_t)*c;
    snprintf(framed, sizeof(framed), "$%s#%02x", text, sum);
    packet_send_bytes(socket, framed, strlen(framed));
}

const char *packet_receive(int socket)
{
    static struct packet packet;

    for (char byte; read(socket, &byte, 1) == 1;) {
        if (packet_add(&packet, byte))
            return packet.text;
    }
    return "";
}

const char *packet_ask(int socket, const char *pattern, ...)
{
    char request[PACKET_SIZE];
    va_list arguments;

    va_start(arguments, pattern);
    vsnprintf(request, sizeof(request), pattern, arguments);
    va_end(arguments);
    packet_send(socket, request);
    return packet_receive(socket);
}

bool packet_decode(const char *hex, void *bytes, size_t size)
{
    if (strlen(hex) != 2 * size)
        return false;
    for (size_t i = 0; i < size; i++) {
        const char digits[] = {hex[2 * i], hex[2 * i + 1], '\0'};
        if (!isxdigit((unsigned char)digits[0]) || !isxdigit((unsigned char)digits[1]))
            return false;
        ((uint8_t *)bytes)[i] = (uint8_t)strtoul(digits, NULL, 16);
    }
    return true;
}
