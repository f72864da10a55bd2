"""Tiles, boards, clues, corner placements, checks and the generator."""
