"""Builds `_ext` into `fastwc._native`. Everything else is in pyproject.toml."""

import os
from pathlib import Path

from Cython.Build import cythonize
from setuptools import Extension, setup

EXT = Path("_ext")
# No -march flag: the CPU's kernel is chosen at run time.
FLAGS = ["-O2", "-g0", "-std=gnu11", "-D_GNU_SOURCE=", "-Wno-sign-compare"]


def extension(pyx: Path) -> Extension:
    kernels = sorted(EXT.glob("kernels/*.c")) if pyx.stem == "scan" else []
    return Extension(
        f"fastwc._native.{pyx.stem}",
        [str(source) for source in (pyx, *kernels)],
        include_dirs=[str(EXT)],
        depends=[str(header) for header in sorted(EXT.rglob("*.h"))],
        extra_compile_args=FLAGS,
    )


setup(
    ext_modules=cythonize(
        [extension(pyx) for pyx in sorted(EXT.glob("*.pyx"))],
        include_path=[str(EXT)],
        build_dir="build/cython",
        compiler_directives={
            "language_level": 3,
            "auto_pickle": False,
            "binding": False,
            "cdivision": True,
        },
    ),
    options={"build_ext": {"parallel": os.cpu_count()}},
)
