"""All that differs between operating systems.

The rest of e2par calls the public modules here, which are the same everywhere. They get what differs from
`native`, which is `_posix` or `_windows`: two modules with the same functions.
"""

import sys

if sys.platform == "win32":
    from e2par.system import _windows as native
else:
    from e2par.system import _posix as native

__all__ = ["native"]
