"""How much memory there is, and running out of it."""

import os
import sys
import threading
from collections.abc import Callable

from e2par.system import native


def free_memory() -> int:
    """The bytes that this process and its children may still take: of the machine's, and of a container's."""
    import psutil

    return max(int(min(psutil.virtual_memory().available, native.memory_quota())), 1)


def end_briefly_when_out(program: Callable[[], None]) -> None:
    """Run the program. If memory runs out, it ends with one line and no traceback."""
    cap = native.memory_cap()
    limit = f" under the cap of {cap >> 20:,} MiB (ulimit)" if cap else ""
    line = f"out of memory{limit}. Any run is good as of its last checkpoint"
    certain = f"e2par: {line}\n".encode()  # now, while there is room

    def tell(error: BaseException | None) -> int:
        if isinstance(error, MemoryError):
            return os.write(2, certain)
        cause = f"{type(error).__name__}: {error}".strip().splitlines()[-1][:200]
        return os.write(2, f"e2par: probably {line}. It failed with {cause!a}\n".encode())

    if cap:  # libraries fail to load, threads fail to start, and C code fails without saying why
        import logging

        logging.root.addFilter(lambda record: not record.exc_info)  # hashlib logs each failed import there
        threading.excepthook = lambda failure: tell(failure.exc_value)
        os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # each of its threads maps a large buffer
    try:
        program()
    except Exception as error:
        if not (cap or isinstance(error, MemoryError)):
            raise
        tell(error)
        sys.exit(1)
