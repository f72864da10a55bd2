"""Builds the compiled core. Everything else is declared in pyproject.toml."""

import sys
from glob import glob

from Cython.Build import cythonize
from setuptools import Extension, setup

core = Extension(
    "e2par._core",
    sources=["src/e2par/_core.pyx", *sorted(glob("src/e2par/kernels/*.c"))],
    depends=glob("src/e2par/kernels/*.h"),
    include_dirs=["src/e2par/kernels"],
    # Setting CFLAGS drops Python's own -O3. No -march: each kernel asks for its own instruction set.
    extra_compile_args=["/O2"] if sys.platform == "win32" else ["-O3"],
)

setup(ext_modules=cythonize([core], build_dir="build"))
