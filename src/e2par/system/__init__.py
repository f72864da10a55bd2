"""All that differs between operating systems.

`native` is `_posix` or `_windows`: two modules with the same functions. The other modules build on it.
"""

import sys

if sys.platform == "win32":
    from e2par.system import _windows as native
else:
    from e2par.system import _posix as native

__all__ = ["native"]
