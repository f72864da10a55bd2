# What code compiled for MSVC expects of its runtime: the stack probe, and a mark that floats are in use.
    .globl __chkstk, _fltused
    .text
__chkstk:
    jmp ___chkstk_ms
    .data
_fltused:
    .long 0
