"""Builds the modules of `fastwc._ext`. Everything else is in pyproject.toml."""

import os
import sys
from importlib import metadata
from pathlib import Path

from Cython.Build import cythonize
from setuptools import Extension, setup

EXT = Path("src/fastwc/_ext")
MODULES = sorted(EXT.rglob("*.pyx"))
# No -march flag: the CPU's kernel is chosen at run time.
FLAGS = ["-O2", "-g0", "-std=gnu11", "-D_GNU_SOURCE=", "-Wno-sign-compare"]


def extension(pyx: Path) -> Extension:
    kernels = sorted(EXT.glob("kernels/*.c")) if pyx.stem == "scan" else []
    return Extension(
        ".".join(pyx.relative_to("src").with_suffix("").parts),
        [str(source) for source in (pyx, *kernels)],
        include_dirs=[str(EXT)],
        depends=[str(header) for header in sorted(EXT.rglob("*.h"))],
        extra_compile_args=FLAGS,
    )


def with_pcre2(module: Extension) -> list[Extension]:
    """Link a module to the static library of the `pcre2` wheel. Without that, leave it out."""
    try:
        files = {file.name: Path(file.locate()) for file in metadata.files("pcre2") or ()}
        header, library = files["pcre2.h"], files["libpcre2-8.a"]
    except (metadata.PackageNotFoundError, KeyError):
        print("PCRE2 was not found: fastwc will use Python's re instead", file=sys.stderr)
        return []
    module.include_dirs.append(str(header.parent))
    module.define_macros += [("PCRE2_CODE_UNIT_WIDTH", "8"), ("PCRE2_STATIC", None)]
    module.extra_objects.append(str(library))
    # The library's symbols are hidden, since the process may load another PCRE2.
    if sys.platform == "darwin":
        module.extra_link_args.append("-Wl,-exported_symbol,_PyInit_pcre2")
    else:
        module.extra_link_args.append("-Wl,--exclude-libs,ALL")
    return [module]


def extensions() -> list[Extension]:
    modules = {pyx.stem: extension(pyx) for pyx in MODULES}
    pcre2 = modules.pop("pcre2")
    return [*modules.values(), *with_pcre2(pcre2)]


if __name__ == "__main__":  # Cython's processes may import this file.
    setup(
        ext_modules=cythonize(
            extensions(),
            include_path=["src"],
            build_dir="build/cython",
            nthreads=os.cpu_count(),
            compiler_directives={
                "language_level": 3,
                "auto_pickle": False,
                "binding": False,
                "cdivision": True,
            },
        ),
        options={"build_ext": {"parallel": os.cpu_count()}},
    )
