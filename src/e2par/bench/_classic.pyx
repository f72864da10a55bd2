# cython: language_level=3, boundscheck=False, wraparound=False, auto_pickle=False
"""The inner loop of the classic backtracker. classic.py works out its tables."""

from libc.stdint cimport int64_t, uint8_t, uint16_t, uint64_t
from libc.stdlib cimport calloc, free

cdef enum:
    MAX_TILES = 256
    NO_TILE = MAX_TILES  # ends each bucket, and is never in use


cdef struct Candidate:
    uint16_t tile
    uint8_t east, south


ctypedef const Candidate *Bucket


cdef struct Cell:
    Bucket *row  # by west colour: the buckets under the tile that now lies to the north
    const Candidate *placed
    Cell *below
    Bucket *table_below  # by north colour, then west colour
    uint64_t placements


cdef class Walk:
    """A search that can be paused.

    A table maps `north * colours + west` to its (tile, east, south) candidates; a side with no searched
    neighbour has colour 0. Each searched cell is (its table, the depth of the cell below it or None).
    """

    cdef Cell cells[MAX_TILES + 1]
    cdef uint8_t in_use[MAX_TILES + 1]
    cdef Candidate *candidates
    cdef Bucket *buckets
    cdef Cell *cell
    cdef Cell spare  # takes the colours that nothing below needs
    cdef const Candidate *next
    cdef size_t colours
    cdef int depths
    cdef readonly bint exhausted

    def __cinit__(self, tables, cells, size_t colours):
        cdef size_t size = colours * colours, i, key, table
        cdef Candidate *end
        cdef Cell *cell
        if len(cells) > MAX_TILES:
            raise ValueError("too many cells")
        listed = sum([len(bucket) + 1 for buckets in tables for bucket in buckets.values()])
        self.candidates = end = <Candidate *>calloc(1 + listed, sizeof(Candidate))
        self.buckets = <Bucket *>calloc((len(tables) + 1) * size, sizeof(Bucket))
        if not self.candidates or not self.buckets:
            raise MemoryError
        end.tile = NO_TILE
        for i in range((len(tables) + 1) * size):
            self.buckets[i] = end
        for table, buckets in enumerate(tables):
            for key, bucket in buckets.items():
                self.buckets[table * size + key] = end + 1
                for tile, east, south in [*bucket, (NO_TILE, 0, 0)]:
                    end += 1
                    end[0] = Candidate(tile, east, south)
        self.colours, self.depths = colours, len(cells)
        for i, (table, _) in enumerate([*cells, (len(tables), None)]):  # past the last cell, nothing fits
            self.cells[i].row = self.buckets + table * size
        for i, (_, below) in enumerate(cells):
            cell = self.cells + i
            cell.below = &self.spare if below is None else self.cells + <size_t>below
            cell.table_below = self.buckets if below is None else cell.below.row
        self.rewind()

    def __dealloc__(self):
        free(self.candidates)
        free(self.buckets)

    def rewind(self):
        """Go back to the empty board, and clear the counts."""
        cdef int i
        for i in range(MAX_TILES):
            self.in_use[i] = self.cells[i].placements = 0
        self.cell, self.next, self.exhausted = self.cells, self.cells[0].row[0], False

    def step(self, int64_t budget):
        """Make `budget` more placements, or as many as are left, and return how many."""
        cdef Cell *cell = self.cell
        cdef Cell *first = self.cells
        cdef const Candidate *candidate = self.next
        cdef uint8_t *in_use = self.in_use
        cdef size_t tile, east, colours = self.colours
        cdef int64_t left = budget
        if self.exhausted or budget <= 0:
            return 0
        with nogil:
            while True:
                tile = candidate.tile
                while in_use[tile]:
                    candidate += 1
                    tile = candidate.tile
                if tile != NO_TILE:
                    east = candidate.east
                    cell.below.row = cell.table_below + candidate.south * colours
                    cell.placed = candidate
                    cell.placements += 1
                    cell += 1
                    candidate = cell.row[east]
                    in_use[tile] = 1
                    left -= 1
                    if not left:
                        break
                elif cell != first:
                    cell -= 1
                    in_use[cell.placed.tile] = 0
                    candidate = cell.placed + 1
                else:
                    self.exhausted = True
                    break
        self.cell, self.next = cell, candidate
        return budget - left

    @property
    def placements_by_depth(self):
        return [self.cells[depth].placements for depth in range(self.depths)]
