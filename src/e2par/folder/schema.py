"""The tables of the present format."""

# The first column of each table is its key.
TABLES = {
    "run": "name TEXT PRIMARY KEY, value TEXT NOT NULL",
    "corners": (
        "id INTEGER PRIMARY KEY, seed INTEGER, exhausted INTEGER, tracks TEXT, counters TEXT, best TEXT"
    ),
    "parts": (
        "id INTEGER PRIMARY KEY, corner INTEGER, pass INTEGER, end_pass INTEGER, snapshot BLOB,"
        " placements INTEGER, held INTEGER, track INTEGER"
    ),
    "passes": (
        "id INTEGER PRIMARY KEY, corner INTEGER, pass INTEGER, seed INTEGER, max_placed INTEGER,"
        " profile BLOB, walk INTEGER"
    ),
    "solutions": "number INTEGER PRIMARY KEY, corner INTEGER, board TEXT",
    "boards": "id INTEGER PRIMARY KEY, corner INTEGER, worth INTEGER, board BLOB",
}
HISTORY = ("passes", "solutions", "boards")  # they can be large, and a summary needs none of them
