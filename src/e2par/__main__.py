"""The `e2par` command. It loads nothing until it has taken over Ctrl-C."""

import gc
import signal
import sys
from importlib import import_module
from types import FrameType

COLLECT_AFTER = 20_000  # new objects. At the default of 700, collecting slows the imports by 8%


def _exit_on(signal_number: int, _frame: FrameType | None) -> None:
    sys.exit(128 + signal_number)


def main() -> None:
    gc.set_threshold(COLLECT_AFTER)
    # Until a run takes the signals over, there is nothing to save.
    signal.signal(signal.SIGINT, _exit_on)
    signal.signal(signal.SIGTERM, _exit_on)
    try:
        from e2par.system.memory import end_briefly_when_out
    except (ImportError, MemoryError) as error:
        sys.exit(f"e2par: cannot start, perhaps for want of memory: {error!r}")
    end_briefly_when_out(lambda: import_module("e2par.cli.app").run_app())


if __name__ == "__main__":
    main()
