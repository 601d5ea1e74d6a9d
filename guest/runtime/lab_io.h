/* Ports and marks, for code that is built for both architectures. abi/lab.h describes them. */
#ifndef GUEST_RUNTIME_LAB_IO_H
#define GUEST_RUNTIME_LAB_IO_H

#include "abi/lab.h"

#ifdef __aarch64__
#include "guest/runtime/lab_io_arm64.h"
#else
#include "lib/x86.h"
#define LAB_MARK(value) __asm__ volatile("nopl %c0(%%rax)" : : "i"(value) : "memory")
#endif

#endif
