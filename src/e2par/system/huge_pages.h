/* Asking for huge pages, which make a walk over gigabytes faster. Include this before any other header. */
#ifndef E2PAR_HUGE_PAGES_H
#define E2PAR_HUGE_PAGES_H

#ifdef __linux__
#define _DEFAULT_SOURCE 1
#include <sys/mman.h>
#endif
#include <stddef.h>
#include <stdint.h>

/* It is only advice, and only Linux takes it: Windows wants a privilege for them. */
static inline void prefer_huge_pages(char *start, size_t bytes) {
    const size_t huge = (size_t)2 << 20, skipped = huge - (uintptr_t)start % huge;
    if (bytes < skipped + huge) return;
#ifdef MADV_HUGEPAGE
    madvise(start + skipped, (bytes - skipped) / huge * huge, MADV_HUGEPAGE);
#endif
}

#endif
