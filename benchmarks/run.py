"""Time fastwc beside its peers, check every answer, and print a Markdown table.

The exit status is 1 if an answer is wrong or fastwc fails. A missed target is only shown.
"""

import argparse
import sys
import tempfile
from pathlib import Path

import corpora
import report
from jobs import JOBS, SUITES, Entry, Place, Results, ratio
from report import Row
from timing import alternate

PEERS = ("ClickHouse", "DuckDB", "Polars", "Counter", "sort", "awk", "zcat", "pandas")
_WRONG = "WRONG"


def measure(entries: list[Entry], runs: int) -> list[Row]:
    results = alternate({entry.name: entry.program for entry in entries}, runs)
    answers = {entry.name: _check(entry, entries, results) for entry in entries}
    # A time means nothing beside a wrong answer, the entry's own or one that it is held against.
    bad = {name for name in results if results[name].failure or answers[name] == _WRONG}
    base_is_good = not any(entry.name in bad for entry in entries if not entry.peer)

    rows = []
    for entry in entries:
        result, good = results[entry.name], base_is_good and entry.name not in bad
        verdicts = {
            target.text: ("met" if target.met(result, results) else "missed")
            if good
            else "not judged"
            for target in entry.targets
        }
        seconds = [] if result.failure else [round(each, 4) for each in result.seconds]
        times = round(ratio(result, results), 3) if good else None
        rows.append(Row(entry.name, seconds, result.peak, times, answers[entry.name], verdicts))
    return rows


def _check(entry: Entry, entries: list[Entry], results: Results) -> str:
    result = results[entry.name]
    if result.failure:
        return f"failed: {result.failure[:80]}"
    if entry.expected:
        expected = entry.expected()
        return _WRONG if set(result.answers) != {expected} else "exact" if expected else ""
    if len({*result.answers, *results[entries[0].name].answers}) > 1:
        return _WRONG
    other_side = (results[other.name] for other in entries if other.peer != entry.peer)
    confirmed = any(result.answers[0] in other.answers for other in other_side)
    return "agrees" if confirmed else "unchecked"


def _arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(
        description=__doc__,
        epilog="suites and their jobs:\n"
        + "\n".join(f"  {suite:9} {' '.join(jobs)}" for suite, jobs in SUITES.items()),
        formatter_class=argparse.RawDescriptionHelpFormatter,
    )
    add = parser.add_argument
    add("names", nargs="*", metavar="SUITE or JOB", help="default: all")
    add("--runs", type=int, default=3, metavar="N", help="timed runs of each program (default: 3)")
    add("--targets-only", action="store_true", help="leave out the peers that have no target")
    add("--without", nargs="+", choices=PEERS, default=[], metavar="PEER", help=" ".join(PEERS))
    add("--alone", dest="without", action="store_const", const=PEERS, help="leave out every peer")
    add("--save", type=Path, metavar="JSON", help="add the results to this file")
    corpora.add_folder_option(parser)
    args = parser.parse_args()
    if unknown := set(args.names) - set(SUITES) - set(JOBS):
        parser.error(f"no such suite or job: {', '.join(sorted(unknown))}; see --help")
    if args.runs < 1:
        parser.error("--runs must be at least 1")
    return args


def main() -> int:
    args = _arguments()
    names = [job for name in args.names or SUITES for job in SUITES.get(name, [name])]
    status = 0
    print(report.HEADER, flush=True)
    for name in names:
        with tempfile.TemporaryDirectory() as work:
            entries = [
                entry
                for entry in JOBS[name](Place(args.corpora, Path(work, "table.tsv")))
                if entry.name not in args.without
                and (entry.targets or not (entry.peer and args.targets_only))
            ]
            rows = measure(entries, args.runs)
        print(report.markdown(name, rows), flush=True)
        if args.save:
            report.save(args.save, name, rows)
        for entry, row in zip(entries, rows, strict=True):
            status |= row.answer == _WRONG or not (row.seconds or entry.peer)
    return status


if __name__ == "__main__":
    sys.exit(main())
