"""A parallel Eternity II solver."""
