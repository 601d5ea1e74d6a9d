/* The registers of Arm's PL011 that sending and receiving need. */
#ifndef LIB_PL011_H
#define LIB_PL011_H

#define PL011_DATA  0x00
#define PL011_FLAGS 0x18

#define PL011_BUSY           0x08
#define PL011_NOTHING_TO_GET 0x10
#define PL011_NO_ROOM_TO_PUT 0x20
#define PL011_NOTHING_TO_PUT 0x80

#endif
