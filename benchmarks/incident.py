"""The questions of an incident, each beside its peers: spans, percentiles, masks and examples.

Where a peer answers the same question, the figures in the named columns must be equal.
"""

import argparse
import shutil
import sys
from decimal import Decimal
from functools import partial
from typing import NamedTuple

import corpora
from timing import FASTWC, Program, alternate

_SQL = {
    "ClickHouse": "import chdb, sys; print(chdb.query(sys.argv[1], 'TSV'), end='')",
    "DuckDB": "import duckdb, sys; duckdb.sql('SET enable_progress_bar=false')\n"
    "for row in duckdb.sql(sys.argv[1]).fetchall(): print(*row, sep='\\t')",
}


class Job(NamedTuple):
    corpus: str
    command: str
    peers: dict[str, str]  # SQL, or the arguments of fastwc or qsv; {} is the input
    target: float  # how many times as fast as the fastest peer
    compared: tuple[int, ...] = ()  # our columns that equal the last ones of a peer


_TOP = "GROUP BY path ORDER BY c DESC LIMIT 10"
JOBS = {
    "per": Job(
        "events.jsonl",
        "count --per 5m --by req.status",
        {
            "DuckDB": "SELECT time_bucket(INTERVAL 5 MINUTE, time), req.status, count(*) "
            "FROM '{}' GROUP BY ALL ORDER BY ALL",
            "ClickHouse": "SELECT toStartOfFiveMinutes(parseDateTimeBestEffort(time)) t, "
            "req.status s, count() FROM file('{}', JSONEachRow, "
            "'time String, req Tuple(status Int32)') GROUP BY t, s ORDER BY t, s",
        },
        2,
        (1, 2),
    ),
    "stats": Job(
        "events.csv",
        "top10 --field path --stats ms",
        {
            "DuckDB": "SELECT path, avg(ms), quantile_disc(ms, [0.5, 0.95, 0.99]), count(*) c, "
            f"min(ms), max(ms) FROM '{{}}' {_TOP}",
            "ClickHouse": "SELECT path, avg(ms), quantilesExact(0.5, 0.95, 0.99)(ms), count() c, "
            f"min(ms), max(ms) FROM file('{{}}', CSVWithNames) {_TOP}",
        },
        1.5,
        (1, 2, 7),
    ),
    "mask": Job(
        "auth.log", "top10 --field 6- --mask", {"fastwc": r"top10 --field 6- --replace \d+ N"}, 1
    ),
    "columns": Job("events.csv", "columns", {"DuckDB": "SUMMARIZE SELECT * FROM '{}'"}, 1),
    "frequency": Job("events.csv", "columns", {"qsv": "frequency"}, 5),
    "examples": Job("auth.log", "top10 --field 7 --examples 3", {"fastwc": "top10 --field 7"}, 0.5),
}


def figures(columns, done):
    rows = [line.split("\t") for line in done.stdout.decode().splitlines()]
    return [[Decimal(row[column]) for column in columns] for row in rows] if columns else None


def race(job, path, runs):
    ours = Program([FASTWC, *job.command.split(), path], [path], partial(figures, job.compared))
    programs, last = {"ours": ours}, partial(figures, range(-len(job.compared), 0))
    for name, asked in job.peers.items():
        if name in _SQL:
            argv = [sys.executable, "-c", _SQL[name], asked.replace("{}", str(path))]
        elif program := FASTWC if name == "fastwc" else shutil.which(name):
            argv = [program, *asked.split(), path]
        else:
            return f"{name} is not installed"
        programs[name] = Program(argv, [path], last)
    results = alternate(programs, runs)
    for name, result in results.items():
        if result.failure or any(each != results["ours"].answers[0] for each in result.answers):
            sys.exit(f"{job.command}: {name}: {result.failure or 'the answers differ'}")
    mine = results.pop("ours")
    name, best = min(results.items(), key=lambda pair: pair[1].median)
    return (
        f"{mine.median:.2f} s, {mine.peak / 1e6:.0f} MB; {name} {best.median:.2f} s; "
        f"{best.median / mine.median:.2f} times as fast, against a target of {job.target}"
    )


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("jobs", nargs="*", help=f"any of {', '.join(JOBS)}; by default all")
    parser.add_argument("--runs", type=int, default=3)
    corpora.add_folder_option(parser)
    arguments = parser.parse_args()
    for name in arguments.jobs or JOBS:
        path = corpora.build(arguments.corpora, JOBS[name].corpus)
        print(f"{name}: {race(JOBS[name], path, arguments.runs)}", flush=True)


if __name__ == "__main__":
    main()
