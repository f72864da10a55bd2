"""Options in, library calls, exit code out."""
