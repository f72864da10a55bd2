/* Which kernels this CPU can run. The build sets no instruction set: each kernel asks for its own. */
#include "kernel.h"

ALIGNED(64) uint32_t single_tiles[32][16];
uint8_t set_lanes[256][8];

int find_kernels(Kernel *found) {
    int n = 0;
    for (int bit = 0; bit < 32; bit++) single_tiles[bit][7] = 0x80000000u >> bit;
    for (int mask = 0; mask < 256; mask++)
        for (int lane = 0, at = 0; lane < 8; lane++)
            if (mask >> lane & 1) set_lanes[mask][at++] = (uint8_t)lane;
#ifdef HAVE_X86_KERNELS
    if (cpu_has_avx512())
        found[n++] = (Kernel){"avx512", expand_avx512, cpu_has_vbmi2() ? advance_avx512 : advance_avx2};
    if (cpu_has_avx2()) found[n++] = (Kernel){"avx2", expand_avx2, advance_avx2};
#endif
#ifdef HAVE_NEON_KERNEL
    found[n++] = (Kernel){"neon", expand_neon, NULL};
#endif
    found[n++] = (Kernel){"portable", expand_portable, NULL};
    return n;
}
