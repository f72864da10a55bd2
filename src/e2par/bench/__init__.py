"""Measuring the search: each engine against a classic backtracker, and 1 to N workers."""
