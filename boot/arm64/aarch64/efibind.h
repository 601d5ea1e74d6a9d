/*
 * An x86 machine's GNU-EFI has no headers for arm64. Its own 64-bit types serve, since they are
 * plain C as long as Microsoft's calling convention is not asked for.
 */
#include <x86_64/efibind.h>
