"""Fuzzes one parser. CONTRIBUTING.md has the commands.

usage: fuzz/sanitized python fuzz/run.py records|values|words|models|patterns|saved|archives
       [FILE | -FLAG=N ...]

The flags are libFuzzer's. A FILE is an input to try again, such as one that it saved on a failure.

A target is a module of this folder. Its `check` takes any bytes and raises if fastwc is wrong about
them, `seeds` gives the inputs to start from, and `GUIDES` names the Python packages whose branches
guide the search, as all native modules do. No input is longer than `LONGEST`.
"""

import os
import pkgutil
import sys
import tempfile
import warnings
from importlib import import_module
from pathlib import Path
from types import FunctionType

import atheris

FOUND = Path(__file__).resolve().parents[1] / "build" / "fuzz"
DEFAULTS = ["-max_total_time=600", "-timeout=60", "-len_control=0", "-print_final_stats=1"]
DEFAULTS += ["-detect_leaks=0", "-print_funcs=0"]


def instrument(name):
    """Instrument one module. Atheris's own import hook would take in all of fastwc."""
    members = [
        m for m in vars(import_module(name)).values() if getattr(m, "__module__", "") == name
    ]
    members += [m for kind in members if isinstance(kind, type) for m in vars(kind).values()]
    for member in members:
        if isinstance(member, FunctionType):
            atheris.instrument_func(member)


def main(name, *arguments):
    warnings.simplefilter("ignore")
    corpus = FOUND / name
    corpus.mkdir(parents=True, exist_ok=True)
    inputs = [a if a.startswith("-") else os.path.abspath(a) for a in arguments]
    if all(argument.startswith("-") for argument in arguments):
        inputs.append(str(corpus))
    # libFuzzer ends the process itself, so a temporary folder would never be removed.
    scratch = FOUND / f"{name}-scratch"
    scratch.mkdir(exist_ok=True)
    os.chdir(scratch)
    tempfile.tempdir = str(scratch)

    target = import_module(name)
    for number, seed in enumerate(target.seeds()):
        (corpus / f"seed-{number}").write_bytes(seed)
    for guide in target.GUIDES:
        package = import_module(f"fastwc.{guide}")
        for module in pkgutil.walk_packages(package.__path__, f"{package.__name__}."):
            instrument(module.name)
    flags = [*DEFAULTS, f"-max_len={target.LONGEST}", f"-artifact_prefix={FOUND}/{name}-"]
    atheris.Setup([sys.argv[0], *flags, *inputs], target.check)
    atheris.Fuzz()


if __name__ == "__main__":
    main(*sys.argv[1:]) if sys.argv[1:] else sys.exit(__doc__)
