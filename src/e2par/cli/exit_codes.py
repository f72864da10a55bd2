"""As a shell reports a process that a signal ended: 128 and the signal's number."""

EXIT_INTERRUPTED = 128 + 2
EXIT_CLOSED_PIPE = 128 + 13
