"""Worker processes, and the CPUs that they run on."""

import os
import socket
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING

from e2par.system import native

if TYPE_CHECKING:
    from subprocess import Popen

CAN_PIN = sys.platform != "darwin"


def start_python(module: str, *, nice: bool) -> tuple["Popen[bytes]", socket.socket]:
    """Run `module.main()` in a new Python. Returns the process, and our end of `native.parent_socket`.

    The child hears nothing of Ctrl-C or a closing terminal, which are its parent's to answer. It runs none of
    the caller's code, and imports nothing from the current folder. It skips `site`, for a quick start.
    """
    program = f"import sys; sys.path += sys.argv[1:]; from {module} import main; main()"
    environment = {name: value for name, value in os.environ.items() if name != "PYTHONPATH"}
    near, far = socket.socketpair()
    try:
        with far:
            return native.start(["-P", "-S", "-c", program, *_import_path()], environment, far, nice), near
    except BaseException:
        near.close()
        raise


def _import_path() -> list[str]:
    """Ours, less the current folder unless e2par is there. The child's standard library precedes it."""
    home = os.path.dirname(os.path.dirname(os.path.dirname(os.path.realpath(__file__))))
    try:
        here = os.path.realpath(os.getcwd())
    except OSError:  # it was deleted
        here = ""
    folders = [os.path.realpath(entry) for entry in sys.path if os.path.isabs(entry)]
    others = [folder for folder in folders if folder != here or folder == home]
    return others if home in others else [home, *others]


@contextmanager
def staying_awake() -> Iterator[None]:
    """Windows sleeps when nobody types, however busy its CPUs are. The screen may still go dark."""
    native.keep_awake(True)
    try:
        yield
    finally:
        native.keep_awake(False)
