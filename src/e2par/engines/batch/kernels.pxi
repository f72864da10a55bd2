# The declarations of kernels/kernel.h and kernels/dominoes.h, which document them.

cdef extern from "kernel.h" nogil:
    enum:
        ROTATION_AT, COLOUR_AT, COLOUR_BITS, COLOUR_MASK, PARENT_AT
        MAX_BOARDS, SLACK, COLUMN, MAX_KERNELS, FROM_MOVE

    ctypedef struct TileSet:
        uint32_t word[8]
    ctypedef struct Entry:
        uint32_t key, candidate
    ctypedef struct Table:
        int longest
    ctypedef struct Field:
        uint32_t shift, mask
    ctypedef struct Store:
        uint32_t word, rotate, mask
    ctypedef struct Step:
        Store *stores
        int words, low_word
        Field high, low
        uint32_t colours
        const Table *table
    ctypedef struct Boards:
        TileSet *free
        uint32_t *frontier
    ctypedef struct Batch:
        Boards boards
        const uint32_t *made
        uint32_t *moves
        int n_boards, n_moves
    ctypedef struct Advance:  # a function, which only C calls
        pass
    ctypedef struct Kernel:
        const char *name
        void (*expand)(const Step *, const uint32_t *, int, Boards, Batch *) noexcept nogil
        Advance *advance

    const char *COMPILER_NAME
    int find_kernels(Kernel *found)
    Table *new_table(const Entry *entries, int n_entries, int n_keys)
    void fill_table(Table *table, const Entry *entries, int n_entries, const TileSet *free)
    uint32_t pack_tile(uint32_t tile)
    uint32_t tile_of(uint32_t move)
    void take_tile(TileSet *free, uint32_t move)

cdef extern from "dominoes.h" nogil:
    enum:
        DOMINO_LINE, DOMINO_COLOURS, NORTH, WEST, EAST, SOUTH

    ctypedef struct Site:
        int depth, joins, n_entries
        const Entry *entries
    ctypedef struct Tally:
        uint64_t by_depth[256]
        uint64_t placements, boards
        int deepest
    ctypedef struct Counter:
        pass

    Counter *new_counter(Counter *old, const Site *sites, int n_sites, int line, int colours)
    void free_counter(Counter *counter)
    void thin_counter(Counter *counter, const TileSet *free)
    void add_board(Counter *counter, int site, const TileSet *free, const uint32_t *path, int changed)
    bint count_below(
        Counter *counter, Advance *advance, int site, int horizon, int record, uint64_t most, Tally *tally
    )
    bint find_record(
        const Counter *counter, int site, const TileSet *free, const Table **tables, uint32_t *path
    )


cdef Kernel kernels[MAX_KERNELS]
KERNELS = tuple([kernels[i].name.decode() for i in range(find_kernels(kernels))])
cdef const Kernel *PORTABLE = kernels + <int>KERNELS.index("portable")
COMPILER = COMPILER_NAME.decode()
