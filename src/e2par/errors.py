"""The failures that a user is told about, without a traceback."""


class E2parError(Exception):
    """A failure whose message is complete as it stands."""


class InputError(E2parError, ValueError):
    """A file, an option or a run folder cannot be used. The command line exits with 2."""


class RunError(E2parError):
    """A run could not go on. Its last checkpoint stays good. The command line exits with 1."""
