# Whether AVX-512 counts faster than AVX2 depends on the CPU: some run a wide vector as two halves, and some
# slow their clock for it. Counts are the same either way, so a process's first ones take turns and are timed.

from time import perf_counter

cdef enum:
    LAPS = 24  # for each kernel
    LEAST_LAP = 1 << 15  # boards; a shorter count is mostly overhead


@cython.final
cdef class Race:
    """Between a kernel and its rival, by their numbers. A busy machine interrupts many laps, so each
    is judged by its lower quartile.
    """

    cdef readonly int entrant  # whose turn it is, and in the end the winner
    cdef readonly bint over
    cdef dict laps

    def __init__(self, int kernel, int rival):
        self.entrant, self.over, self.laps = kernel, kernel == rival, {kernel: [], rival: []}

    cpdef lap(self, int entrant, double seconds, uint64_t boards):
        """Threads may report a lap after the turn has passed, or the race has ended."""
        if self.over or boards < LEAST_LAP:
            return
        self.laps[entrant].append(seconds / boards)
        fewest, self.entrant = min([(len(laps), kernel) for kernel, laps in self.laps.items()])
        if fewest >= LAPS:
            times = [(sorted(laps)[len(laps) // 4], kernel) for kernel, laps in self.laps.items()]
            self.entrant, self.over = min(times)[1], True


cdef Race race_for(int kernel):
    if KERNELS[kernel] != "avx512":
        return Race(kernel, kernel)
    cdef int rival = KERNELS.index("avx2")
    return Race(rival if kernels[kernel].advance == kernels[rival].advance else kernel, rival)


RACES = tuple([race_for(i) for i in range(len(KERNELS))])


cdef double now() noexcept with gil:
    return perf_counter()
