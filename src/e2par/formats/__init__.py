"""Text to puzzles and boards, and back."""
