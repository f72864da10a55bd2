"""Runs e2par from a clone, on any system. It needs only Python, and sets up the rest in .venv.

python tasks.py run [ARGUMENTS]     e2par with these arguments, or a 20-second sweep
python tasks.py test [ARGUMENTS]    the tests
python tasks.py lint                the linters and the type check
python tasks.py install [EXTRAS]    only set up, with extras such as gpu,cluster
"""

import os
import shutil
import signal
import subprocess
import sys
import sysconfig
from importlib.util import find_spec
from pathlib import Path

ROOT = Path(__file__).resolve().parent
VENV = ROOT / ".venv"
WINDOWS = sys.platform == "win32"
BIN = VENV / ("Scripts" if WINDOWS else "bin")
PYTHON = BIN / "python"
PIP_INSTALL = (PYTHON, "-m", "pip", "install", "--quiet", "--disable-pip-version-check")
STOP_KEYS = (signal.SIGINT, signal.SIGBREAK) if WINDOWS else (signal.SIGINT,)
ZIG = "ziglang>=0.16,<0.17"


def call(*command, cwd=ROOT, **variables):
    variables.setdefault("PATH", os.pathsep.join([str(BIN), os.environ.get("PATH", "")]))
    with subprocess.Popen(command, cwd=cwd, env=os.environ | variables) as process:
        before = {key: signal.signal(key, signal.SIG_IGN) for key in STOP_KEYS}  # the child answers them
    for key, handler in before.items():
        signal.signal(key, handler)
    if process.returncode:
        sys.exit(process.returncode)


def sources(*suffixes):
    return sorted(path for path in (ROOT / "src").rglob("*") if path.suffix in suffixes)


def compiler():
    """The variables that choose one. Windows, and any system with none, gets the clang in Zig's package."""
    if not WINDOWS and ("CC" in os.environ or shutil.which("cc")):
        return {}
    call(*PIP_INSTALL, "--no-compile", ZIG)
    path = [str(next(VENV.glob("**/site-packages/ziglang"))), os.environ.get("PATH", "")]
    # Zig turns off every feature that is not named, and a function cannot ask for 512-bit registers alone.
    cpu = "baseline+evex512" if sysconfig.get_platform().endswith(("amd64", "x86_64")) else "baseline"
    zig = {"CC": f"zig cc -mcpu={cpu} -DASK_CPUID", "PATH": os.pathsep.join(path)}
    if WINDOWS:
        return zig | {"E2PAR_COMPILER": "mingw32", "CC": f"{zig['CC']} -DMS_WIN64="}
    return zig | {"LDSHARED": "zig cc -shared"}  # Python's own has flags that only GNU's linker knows


def check_python():
    """Linux distributions ship Python in parts."""
    if not (find_spec("ensurepip") and Path(sysconfig.get_path("include"), "Python.h").exists()):
        sys.exit(
            "This Python lacks its headers or its venv module. Install them, and try again:\n"
            "  Debian, Ubuntu: sudo apt install python3-dev python3-venv\n"
            "  Fedora:         sudo dnf install python3-devel"
        )


def install(extras=""):
    """Does nothing, unless an extra is new or the build's inputs have changed."""
    stamps = [VENV / f"has-{name}" for name in ("e2par", *filter(None, extras.split(",")))]
    inputs = [ROOT / "pyproject.toml", ROOT / "setup.py", *sources(".pyx", ".pxi", ".c", ".h")]
    changed = max(path.stat().st_mtime for path in inputs)
    if all(stamp.exists() and stamp.stat().st_mtime >= changed for stamp in stamps):
        return
    check_python()
    print("Installing into .venv, which takes a few minutes.", flush=True)
    if not shutil.which("pip", path=BIN):
        call(sys.executable, "-m", "venv", VENV)
    call(*PIP_INSTALL, "--editable", f".[{extras}]" if extras else ".", **compiler())
    call(PYTHON, "-m", "compileall", "-q", "src")  # for a quick start where Python may not write bytecode
    for stamp in stamps:
        stamp.touch()


def run(*arguments):
    install()
    call(BIN / "e2par", *(arguments or ("sweep", "--time", "20s")), cwd=None)


def test(*arguments):
    install("test")
    call(PYTHON, "-m", "pytest", *arguments)


def lint():
    install("test,lint")
    call(BIN / "ruff", "check", ".")
    call(BIN / "ruff", "format", "--check", ".")
    call(BIN / "cython-lint", *sources(".pyx", ".pxi"))
    call(BIN / "mypy")
    call(BIN / "lint-imports")


if __name__ == "__main__":
    tasks = {task.__name__: task for task in (run, test, lint, install)}
    if sys.version_info < (3, 11):  # noqa: UP036
        sys.exit("e2par needs Python 3.11 or later.")
    if len(sys.argv) < 2 or sys.argv[1] not in tasks:
        sys.exit(__doc__)
    tasks[sys.argv[1]](*sys.argv[2:])
