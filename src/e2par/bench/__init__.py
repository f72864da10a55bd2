"""Measuring the search: each kernel against a classic backtracker, and 1 to N workers."""
