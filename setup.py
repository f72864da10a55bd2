"""Builds the compiled core and bench's baseline. Everything else is declared in pyproject.toml."""

import sys
from glob import glob

from Cython.Build import cythonize
from setuptools import Extension, setup

# Setting CFLAGS drops Python's own -O3. No -march: each kernel asks for its own instruction set.
optimise = ["/O2"] if sys.platform == "win32" else ["-O3"]

core = Extension(
    "e2par._core",
    sources=["src/e2par/_core.pyx", *sorted(glob("src/e2par/engines/batch/kernels/*.c"))],
    depends=glob("src/e2par/engines/batch/kernels/*.h"),
    include_dirs=["src/e2par/engines/batch/kernels"],
    extra_compile_args=optimise,
)
classic = Extension("e2par.bench._classic", ["src/e2par/bench/_classic.pyx"], extra_compile_args=optimise)

setup(ext_modules=cythonize([core, classic], build_dir="build"))
