"""Comparing corners from their passes."""
