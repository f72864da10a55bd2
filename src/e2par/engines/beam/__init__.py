"""The beam search for high scores."""
