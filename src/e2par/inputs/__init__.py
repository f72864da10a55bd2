"""A puzzle, its clues and any given board: read from files, links or runs, and resolved once."""
