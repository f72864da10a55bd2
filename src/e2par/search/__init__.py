"""From a puzzle, a fill order and a seed to a running search."""
