"""How much memory there is, and running out of it."""

import os
import sys
import threading

from e2par.system import native


def free_memory() -> int:
    """The bytes that this process and its children may still take: of the machine's, and of a container's."""
    import psutil

    return max(int(min(psutil.virtual_memory().available, native.memory_quota())), 1)


def end_briefly_when_out() -> None:
    """Let the process end with one line, and no traceback, when it runs out of memory."""
    cap, usual = native.memory_cap(), sys.excepthook
    limit = f" under the cap of {cap >> 20:,} MiB (ulimit)" if cap else ""
    line = f"out of memory{limit}. Any run is good as of its last checkpoint"
    certain = f"e2par: {line}\n".encode()  # now, while there is room

    def hook(kind: type[BaseException], error: BaseException, traceback: object) -> None:
        if isinstance(error, MemoryError):
            os.write(2, certain)
        elif cap:  # libraries fail to load, threads fail to start, and C code fails without saying why
            cause = f"{kind.__name__}: {error}".strip().splitlines()[-1][:200]
            os.write(2, f"e2par: probably {line}. It failed with {cause!a}\n".encode())
        else:
            usual(kind, error, error.__traceback__)

    sys.excepthook = hook
    if cap:
        import logging

        logging.root.addFilter(lambda record: not record.exc_info)  # hashlib logs each failed import there
        threading.excepthook = lambda failure: hook(
            failure.exc_type, failure.exc_value or MemoryError(), None
        )
        sys.unraisablehook = lambda _: None
        os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # each of its threads maps a large buffer
