"""Time flows beside a plain loop, Dask Bag and PySpark, and hold them to `memory=`.

Each program is timed as a whole process, and all but the loop have two workers. PySpark needs
Java, and runs if it is installed or `--pyspark` names a folder from `pip install --target`.
The exit status is 1 if an answer is wrong or a target is missed.
"""

import argparse
import json
import os
import sys
from collections import Counter, defaultdict
from functools import partial
from pathlib import Path
from typing import NamedTuple

import corpora
import flow_programs
from flow_programs import checksum, digest
from timing import CLOSELY, Program, alternate, run

ORDERS, USERS = 5_000_000, 1_000_000
NOISE = 0.95  # the least ratio that counts as no slower


class Entry(NamedTuple):
    program: Program
    target: float = 0  # the least that its time may be, over that of fastwc


def sums_job(level, target, options):
    path = corpora.build(options.corpora, "flow-events.jsonl")
    sums = Counter()
    for its_level, client, _, size in events_in(path):
        if level in ("any", its_level):
            sums[client] += size
    return digest(sums.items()), {
        "fastwc": Entry(program("sums_fastwc", path, level, "two")),
        "fastwc, without columns=": Entry(program("sums_fastwc", path, level, "all", once=True)),
        "Dask Bag, 2 blocks": Entry(program("sums_dask", path, level, 2, once=True), target),
        "Dask Bag, 16 blocks": Entry(program("sums_dask", path, level, 16, once=True), target),
    }


def events_in(path):
    with open(path, encoding="ascii") as lines:
        for line in lines:
            cells = line.split('"')  # The corpus always has its keys in one order.
            yield cells[7], cells[11], cells[17], int(cells[22].strip(":,"))


def words_job(options):
    path = corpora.build(options.corpora, "small.txt")
    expected = digest(Counter(path.read_text(encoding="utf-8").split()).items())
    return expected, {
        "fastwc": Entry(program("words_fastwc", path)),
        "fastwc before": before(options, NOISE, "words_fastwc", path),
        "plain loop": Entry(program("words_loop", path)),
        "Dask Bag, the same steps": Entry(program("words_dask", path, "pairs", once=True)),
        "Dask Bag, without pairs": Entry(program("words_dask", path, "words", once=True)),
    }


def join_job(options):
    orders, users = options.corpora / "orders.csv", options.corpora / "users.csv"
    write_rows(orders, (order(n) for n in range(ORDERS)))
    write_rows(users, ((user, age_of(user)) for user in range(USERS)))
    total = sum(amount * age_of(user) for user, amount in map(order, range(ORDERS)))
    return str((ORDERS, total)), {
        "fastwc": Entry(program("join_fastwc", orders, users)),
        "fastwc before": before(options, 2, "join_fastwc", orders, users),
        'fastwc, memory="500MB"': Entry(program("join_fastwc", orders, users, "500MB", once=True)),
        "PySpark": Entry(program("join_pyspark", orders, users, options.pyspark, once=True)),
    }


def order(number):
    return number * 2654435761 % 2**32 % USERS, number % 997


def age_of(user):
    return 18 + user % 61


def write_rows(path, rows):
    if not path.exists():
        path.parent.mkdir(parents=True, exist_ok=True)
        with open(draft := path.with_suffix(".draft"), "w") as file:
            file.writelines(f"{key},{value}\n" for key, value in rows)
        draft.rename(path)


def before(options, target, function, *arguments):
    return options.before and Entry(program(function, *arguments, python=options.before), target)


def program(function, *arguments, once=False, python=sys.executable):
    argv = [python, flow_programs.__file__, function, *map(str, arguments)]
    inputs = [argument for argument in arguments if isinstance(argument, Path)]
    return Program(argv, inputs, lambda done: done.stdout.decode().strip(), once=once)


TIMED = {
    "filtered": partial(sums_job, "error", 8),
    "unfiltered": partial(sums_job, "any", 3),
    "words": words_job,
    "join": join_job,
}


def time_job(job, options):
    """Print a row for each program, and yield whether it passed."""
    expected, entries = TIMED[job](options)
    programs = {
        name: entry.program
        for name, entry in entries.items()
        if entry and (entry.target or name.startswith("fastwc") or not options.targets_only)
    }
    results = alternate(programs, options.runs)
    for name, result in results.items():
        target = entries[name].target
        if failure := result.failure or results["fastwc"].failure:
            print_row(job, name, "", "", "", "", f"failed: {failure}", "")
            yield not target and not name.startswith("fastwc")
            continue
        ratio, is_exact = result.median / results["fastwc"].median, {*result.answers} == {expected}
        spread = f"{min(result.seconds):.2f} to {max(result.seconds):.2f}"
        figures = f"{result.median:.2f}", spread, f"{ratio:.2f}", result.peak // 10**6
        verdict = f"{target}: {'met' if ratio >= target else 'missed'}" if target else ""
        print_row(job, name, *figures, "exact" if is_exact else "WRONG", verdict)
        yield is_exact and ratio >= target


def sorted_groups(path):
    groups = defaultdict(list)
    for _, _, page, size in events_in(path):
        groups[page].append(size)
    return sorted(groups.items())


def texts_in(path):
    with open(path, encoding="ascii") as lines:
        yield from (json.loads(line)["text"] for line in lines)


# A program, its corpus, the megabytes that it is given, and the items that it must yield.
BOUNDED = [
    ("group_and_sort", "flow-events-tenth.jsonl", 200, sorted_groups),
    ("group_and_sort", "flow-events.jsonl", 200, sorted_groups),
    ("join_group_and_sort", "flow-pages.jsonl", 200, lambda path: sorted(texts_in(path))),
    ("through_parquet", "flow-pages.jsonl", 450, texts_in),
]


def weigh_job(options):
    """The same for `memory=`. Close sampling slows the programs, so they are not timed."""
    for function, corpus, megabytes, right_items in BOUNDED:
        path = corpora.build(options.corpora, corpus)
        bounded = program(function, path, f"{megabytes}MB")
        done = run(bounded.argv, bounded.inputs, CLOSELY)
        is_exact = bounded.answer(done) == checksum(right_items(path))
        is_within = done.peak <= megabytes * 10**6
        name = f"{function}, {corpus} ({path.stat().st_size // 10**6} MB)"
        verdicts = "exact" if is_exact else "WRONG", "met" if is_within else "missed"
        peak = done.peak // 10**6
        print_row("memory", name, "", "", "", peak, verdicts[0], f"{megabytes} MB: {verdicts[1]}")
        yield is_exact and is_within


def print_row(*cells):
    print("|", " | ".join(map(str, cells)), "|", flush=True)


def main():
    jobs = {name: partial(time_job, name) for name in TIMED} | {"memory": weigh_job}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("jobs", nargs="*", metavar="JOB", default=list(jobs), help=", ".join(jobs))
    parser.add_argument("--runs", type=int, default=2)
    parser.add_argument("--pyspark", type=os.path.abspath, default="", metavar="FOLDER")
    parser.add_argument("--before", metavar="PYTHON", help="one that has an earlier fastwc")
    parser.add_argument("--targets-only", action="store_true", help="leave out peers with none")
    corpora.add_folder_option(parser)
    options = parser.parse_args()
    if unknown := set(options.jobs) - set(jobs):
        parser.error(f"no such job: {', '.join(unknown)}")

    print("| Job | Program | Seconds | Range | Times fastwc's | Peak MB | Answer | Target |")
    print("|---|---|---|---|---|---|---|---|")
    passed = [each for job in options.jobs for each in jobs[job](options)]
    return int(not all(passed))


if __name__ == "__main__":
    sys.exit(main())
