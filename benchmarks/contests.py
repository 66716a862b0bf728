"""Time a table of jobs, each beside the fastest of its peers, and print a Markdown table."""

import argparse
import os
import shlex
import shutil
import sys
import tempfile
from collections.abc import Sequence
from contextlib import chdir
from decimal import Decimal
from functools import partial
from pathlib import Path
from typing import NamedTuple

import corpora
import report
from timing import FASTWC, Program, Result, Run, alternate

_PRINT = "for row in rows: print(*row, sep='\\t')"
_LIBRARIES = {
    "ClickHouse": "import chdb; sys.stdout.buffer.write(chdb.query(query, 'TSV').bytes())",
    "DuckDB": "import duckdb; duckdb.sql('SET enable_progress_bar=false')\n"
    f"rows = duckdb.sql(query).fetchall()\n{_PRINT}",
    "Polars": "import polars as pl\n"
    f"rows = eval(query).collect(engine='streaming').rows()\n{_PRINT}",
}


class Job(NamedTuple):
    """In a command or a query, `{}` is the input. Files that they write are thrown away."""

    corpus: str
    command: str  # for the shell
    peers: dict[str, str]  # a query for one of the libraries, or else a command for the shell
    compared: tuple[int, ...] = ()  # our columns that must equal the last ones of each peer


def main(description: str, jobs: dict[str, Job]) -> None:
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("jobs", nargs="*", help=f"any of {', '.join(jobs)}; by default all")
    parser.add_argument("--runs", type=int, default=3)
    parser.add_argument("--save", type=Path, metavar="JSON", help="add the results to this file")
    corpora.add_folder_option(parser)
    arguments = parser.parse_args()
    os.environ["PATH"] = f"{FASTWC.parent}{os.pathsep}{os.environ['PATH']}"

    print("| Job | Seconds | MB | Fastest peer | Its seconds | Ratio |\n|---|--:|--:|---|--:|--:|")
    for name in arguments.jobs or jobs:
        job = jobs[name]
        if missing := [peer for peer in job.peers if not _is_installed(peer, job)]:
            print(f"{name} needs {missing[0]}", file=sys.stderr)
            continue
        results = _contest(job, corpora.build(arguments.corpora, job.corpus), arguments.runs)
        ours, peer = results["fastwc"], min(job.peers, key=lambda peer: results[peer].median)
        seconds = results[peer].median
        print(
            f"| {name} | {ours.median:.2f} | {ours.peak / 1e6:.0f} | {peer} | {seconds:.2f} "
            f"| {seconds / ours.median:.1f} |",
            flush=True,
        )
        if arguments.save:
            answer = "agrees" if job.compared else "unchecked"
            rows = [
                report.Row(program, each.seconds, each.peak, each.median / ours.median, answer, {})
                for program, each in results.items()
            ]
            report.save(arguments.save, name, rows)


def _is_installed(peer: str, job: Job) -> bool:
    return peer in _LIBRARIES or bool(shutil.which(job.peers[peer].split()[0]))


def _contest(job: Job, path: Path, runs: int) -> dict[str, Result]:
    ours, theirs = partial(_figures, job.compared), partial(_figures, range(-len(job.compared), 0))
    programs = {"fastwc": Program(_shell(job.command, path), [path], ours)}
    for peer, asked in job.peers.items():
        argv = _query(peer, asked, path) if peer in _LIBRARIES else _shell(asked, path)
        programs[peer] = Program(argv, [path], theirs)
    with tempfile.TemporaryDirectory() as folder, chdir(folder):
        results = alternate(programs, runs)
    for name, result in results.items():
        if result.failure or any(each != results["fastwc"].answers[0] for each in result.answers):
            sys.exit(f"{job.command}: {name}: {result.failure or 'the answers differ'}")
    return results


def _shell(command: str, path: Path) -> list[str]:
    return ["bash", "-o", "pipefail", "-c", command.replace("{}", shlex.quote(str(path)))]


def _query(library: str, query: str, path: Path) -> list[str]:
    if {"'", "\\"} & set(str(path)):
        sys.exit(f"{path}: a query cannot hold this name; see --corpora")
    code = f"import sys; query = sys.argv[1]\n{_LIBRARIES[library]}"
    return [sys.executable, "-c", code, query.replace("{}", str(path))]


def _figures(columns: Sequence[int], done: Run) -> list[list[Decimal]] | None:
    if not columns:
        return None
    rows = [line.split(b"\t") for line in done.stdout.splitlines()]
    return [[Decimal(row[column].decode()) for column in columns] for row in rows]
