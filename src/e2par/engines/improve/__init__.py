"""Improving a board: filling its gaps, and then freeing and rebuilding regions with the beam."""
