"""Rows of a table in which two programs stand beside a target."""

import sys

from timing import Program, Result, alternate


def measure(programs: dict[str, Program], runs: int) -> list[Result]:
    results = alternate(programs, runs)
    for name, result in results.items():
        if result.failure:
            sys.exit(f"{name}: {result.failure}")
    return list(results.values())


def check(job: str, result: Result, expected: object) -> None:
    if not expected or set(result.answers) != {expected}:
        sys.exit(f"{job}: the answer is wrong")


def cell(result: Result) -> str:
    return f"{result.median:.2f} s, {result.peak / 1e6:.0f} MB"


def row(job: str, first: Result, second: Result, target: str) -> None:
    ratio = first.median / second.median
    print(f"| {job} | {cell(first)} | {cell(second)} | {ratio:.2f} | {target} |", flush=True)
