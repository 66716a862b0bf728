"""Builds `_ext` into `fastwc._native`. Everything else is in pyproject.toml."""

import os
from pathlib import Path

from Cython.Build import cythonize
from setuptools import Extension, setup

EXT = Path("_ext")
MODULES = sorted(EXT.rglob("*.pyx"))
BUILD = "build/cython"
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


def declarations_changed() -> bool:
    """Cython does not notice a change in a .pxd file that has a dotted name."""
    built = [c_file.stat().st_mtime for c_file in Path(BUILD).rglob("*.c")]
    return any(pxd.stat().st_mtime > min(built, default=0) for pxd in EXT.rglob("*.pxd"))


setup(
    ext_modules=cythonize(
        [extension(pyx) for pyx in MODULES],
        include_path=sorted({str(pyx.parent) for pyx in MODULES}),
        build_dir=BUILD,
        force=declarations_changed(),
        compiler_directives={
            "language_level": 3,
            "auto_pickle": False,
            "binding": False,
            "cdivision": True,
        },
    ),
    options={"build_ext": {"parallel": os.cpu_count()}},
)
