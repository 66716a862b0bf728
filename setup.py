"""Builds the modules of `_fastwc` and the man page. Everything else is in pyproject.toml."""

import os
import shlex
import subprocess
import sys
from importlib import metadata
from pathlib import Path

from Cython.Build import cythonize
from setuptools import Command, Extension, setup
from setuptools.command.build_ext import build_ext

EXT = Path("_ext/_fastwc")
MODULES = sorted(EXT.rglob("*.pyx"))
MAN_PAGE = Path("share/man/man1/fastwc.1")
# No -march flag: the CPU's kernel is chosen at run time.
FLAGS = ["-O2", "-g0", "-std=gnu11", "-D_GNU_SOURCE=", "-Wno-sign-compare"]
FLAGS += shlex.split(os.environ.get("CFLAGS", ""))  # again, so that they have the last word
DIRECTIVES = {"language_level": 3, "auto_pickle": False, "binding": False, "cdivision": True}


def extension(pyx: Path) -> Extension:
    kernels = sorted(EXT.glob("kernels/*.c")) if pyx.stem == "scan" else []
    return Extension(
        ".".join(pyx.relative_to(EXT.parent).with_suffix("").parts),
        [str(source) for source in (pyx, *kernels)],
        include_dirs=[str(EXT)],
        depends=[str(header) for header in sorted(EXT.rglob("*.h"))],
        extra_compile_args=[*FLAGS, "-Wno-psabi"] if kernels else FLAGS,  # for the emulation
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
    pcre2 = EXT / "regex/pcre2.pyx"
    return [*(extension(pyx) for pyx in MODULES if pyx != pcre2), *with_pcre2(extension(pcre2))]


class TranslateAndBuild(build_ext):
    """Runs Cython only for a build: an sdist or the metadata alone do not wait for it."""

    def run(self) -> None:
        translated = cythonize(
            self.extensions,
            include_path=[str(EXT.parent)],
            build_dir="build/cython",
            cache="CYTHON_CACHE_DIR" in os.environ,
            nthreads=os.cpu_count(),
            compiler_directives=DIRECTIVES,
        )
        for module, in_c in zip(self.extensions, translated, strict=True):
            module.sources = in_c.sources
        super().run()


class InstallManPage(Command):
    """Has the package that was just built describe its own options."""

    def initialize_options(self) -> None:
        self.install_dir = None

    def finalize_options(self) -> None:
        self.set_undefined_options("install", ("install_data", "install_dir"))

    def run(self) -> None:
        built = self.get_finalized_command("build_ext")
        folders = ["src", str(EXT.parent)] if built.inplace else [built.build_lib]
        environment = os.environ | {"PYTHONPATH": os.pathsep.join(folders)}
        command = [sys.executable, "-B", "-S", "-m", "fastwc.cli.manual"]
        page = Path(self.install_dir, MAN_PAGE)
        page.parent.mkdir(parents=True, exist_ok=True)
        page.write_bytes(subprocess.check_output(command, env=environment))

    def get_outputs(self) -> list[str]:
        return [str(Path(self.install_dir, MAN_PAGE))]

    def get_inputs(self) -> list[str]:
        return []


if __name__ == "__main__":  # Cython's processes may import this file.
    setup(
        ext_modules=extensions(),
        cmdclass={"build_ext": TranslateAndBuild, "install_data": InstallManPage},
        data_files=[(str(MAN_PAGE.parent), [])],  # Without any, `install_data` would not run.
        options={"build_ext": {"parallel": os.cpu_count()}},
    )
