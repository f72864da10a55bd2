"""Builds the extensions. Everything else is declared in pyproject.toml.

Every script that compiles them comes through here. With E2PAR_STABLE_ABI=1, they load in any later CPython.
"""

import os
from glob import glob

from Cython.Build import cythonize
from setuptools import Extension, setup
from setuptools.command.build_ext import build_ext

# Each module, and the folder of the C that goes into it. Both are under src/e2par.
MODULES = {
    "_core": "engines/batch/kernels",
    "bench/_classic": None,
    "engines/beam/_beam": "engines/beam/kernels",
}

STABLE_ABI = os.environ.get("E2PAR_STABLE_ABI") == "1"


def extension(module: str, folder: str | None) -> Extension:
    folders = [f"src/e2par/{folder}"] if folder else []
    return Extension(
        f"e2par/{module}".replace("/", "."),
        sources=[f"src/e2par/{module}.pyx", *sorted(c for each in folders for c in glob(f"{each}/*.c"))],
        depends=glob("src/e2par/**/*.h", recursive=True),
        include_dirs=folders,
        define_macros=[("Py_LIMITED_API", "0x030B0000")] if STABLE_ABI else [],
        py_limited_api=STABLE_ABI,
    )


def msvc_flags(source: str) -> list[str]:
    """MSVC takes an instruction set only for a whole file. See system/compiler.h."""
    return [f"/arch:{name}" for name in ("AVX2", "AVX512") if source.endswith(f"{name.lower()}.c")]


class Build(build_ext):
    def initialize_options(self) -> None:
        super().initialize_options()
        self.compiler = os.environ.get("E2PAR_COMPILER")  # as --compiler, which an editable install forgets

    def get_ext_filename(self, fullname: str) -> str:
        name = super().get_ext_filename(fullname)
        return name.replace(".abi3.so", ".pyd") if self.plat_name.startswith("win") else name  # from Linux

    def build_extensions(self) -> None:
        compile_together = self.compiler.compile

        def flags(source: str) -> list[str]:
            if self.compiler.compiler_type == "msvc":
                return ["/O2", *msvc_flags(source)]
            # Setting CFLAGS drops Python's -O3. With no fused multiply-add, estimates agree on every CPU.
            return ["-ffp-contract=off", *([] if self.debug else ["-O3"])]

        def compile_each(sources: list[str], **options: object) -> list[str]:
            return [
                compiled
                for source in sources
                for compiled in compile_together([source], **options | {"extra_postargs": flags(source)})
            ]

        self.compiler.compile = compile_each
        super().build_extensions()


if __name__ == "__main__":
    setup(
        ext_modules=cythonize([extension(*row) for row in MODULES.items()], build_dir="build"),
        cmdclass={"build_ext": Build},
        options={"bdist_wheel": {"py_limited_api": "cp311"}} if STABLE_ABI else {},
    )
