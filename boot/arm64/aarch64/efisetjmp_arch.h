/* efi.h includes this for setjmp, which the loader does not use. */
