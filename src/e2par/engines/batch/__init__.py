"""The batched backtracker, on one core."""
