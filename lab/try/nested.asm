; A sample for `airlock try`: a clear made of calls and returns alone.
;
; A routine starts at the first byte of its file, and ends with RET. It may change RAX, RCX and the
; arithmetic flags, and use 4 KiB of stack.

%define DEPTH 50                                ; each level takes a call and a return

%rep DEPTH
        call    $ + 6                           ; to the next level, just past the RET
        ret
%endrep
        ret
