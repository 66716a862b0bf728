"""Time flows beside a plain loop, Dask Bag and PySpark: `python benchmarks/flows.py [JOB ...]`.

Each program is timed as a whole process, and all but the loop have two workers. PySpark needs
Java, and runs if it is installed or `--pyspark` names a folder from `pip install --target`.
"""

import argparse
import os
import sys
from collections import Counter
from pathlib import Path

WORKERS = 2
ORDERS, USERS = 5_000_000, 1_000_000


def word_functions():
    return lambda line: line.split(), lambda word: (word, 1), lambda a, b: a + b


def words_fastwc(path):
    from fastwc import flow

    split, pair, add = word_functions()
    return digest(
        flow.text(path).flat_map(split).map(pair).reduce_by_key(add).collect(workers=WORKERS)
    )


def words_loop(path):
    split, pair, add = word_functions()
    counts = {}
    with open(path, encoding="utf-8") as lines:
        for line in lines:
            for word in split(line):
                key, value = pair(word)
                counts[key] = add(counts[key], value) if key in counts else value
    return digest(counts.items())


def words_dask(path, form):
    """`foldby` folds whole items, so it can also do without the step that makes pairs."""
    import dask.bag

    split, pair, add = word_functions()
    lines = dask.bag.read_text(path, blocksize=os.path.getsize(path) // WORKERS + 1)
    words = lines.map(split).flatten()
    if form == "pairs":
        counts = words.map(pair).foldby(0, lambda total, item: total + item[1], 0, add, 0)
    else:
        counts = words.foldby(lambda word: word, lambda total, _: total + 1, 0, add, 0)
    return digest(counts.compute(scheduler="processes", num_workers=WORKERS, chunksize=1))


def digest(counts):
    from hashlib import sha256

    return sha256(repr(sorted(counts)).encode()).hexdigest()


def join_functions():
    def parse(line):
        user, value = line.split(",")
        return int(user), int(value)

    def measure(joined):
        _, (amount, age) = joined
        return 1, amount * age

    return parse, measure, lambda a, b: (a[0] + b[0], a[1] + b[1])


def join_fastwc(orders, users, memory=None):
    from fastwc import flow

    parse, measure, add = join_functions()
    joined = flow.text(orders).map(parse).join(flow.text(users).map(parse))
    return joined.map(measure).reduce(add, workers=WORKERS, memory=memory)


def join_pyspark(orders, users, folder):
    sys.path.insert(0, folder)
    os.environ.update(SPARK_LOCAL_IP="127.0.0.1", PYSPARK_PYTHON=sys.executable, PYTHONPATH=folder)
    from pyspark import SparkConf, SparkContext

    parse, measure, add = join_functions()
    settings = {
        "spark.driver.bindAddress": "127.0.0.1",
        "spark.driver.host": "127.0.0.1",
        "spark.python.worker.memory": "4g",  # so that it need not spill
        "spark.ui.enabled": "false",
    }
    with SparkContext(f"local[{WORKERS}]", "join", conf=SparkConf().setAll(settings.items())) as sc:
        joined = sc.textFile(orders).map(parse).join(sc.textFile(users).map(parse))
        return joined.map(measure).reduce(add)


def words_job(options):
    import corpora

    path = corpora.build(options.corpora, "small.txt")
    expected = digest(Counter(path.read_text(encoding="utf-8").split()).items())
    return expected, {
        "fastwc": program(words_fastwc, path),
        "plain loop": program(words_loop, path),
        "Dask Bag, the same steps": program(words_dask, path, "pairs", once=True),
        "Dask Bag, without pairs": program(words_dask, path, "words", once=True),
    }


def join_job(options):
    orders, users = options.corpora / "orders.csv", options.corpora / "users.csv"
    write_rows(orders, (order(n) for n in range(ORDERS)))
    write_rows(users, ((user, age_of(user)) for user in range(USERS)))
    total = sum(amount * age_of(user) for user, amount in map(order, range(ORDERS)))
    return str((ORDERS, total)), {
        "fastwc": program(join_fastwc, orders, users),
        'fastwc, memory="500MB"': program(join_fastwc, orders, users, "500MB", once=True),
        "PySpark": program(join_pyspark, orders, users, options.pyspark, once=True),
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


def program(function, *arguments, once=False):
    from timing import Program

    argv = [sys.executable, __file__, "--call", function.__name__, *map(str, arguments)]
    inputs = [argument for argument in arguments if isinstance(argument, Path)]
    return Program(argv, inputs, lambda run: run.stdout.decode().strip(), once=once)


def main():
    import corpora
    from timing import alternate

    jobs = {"words": words_job, "join": join_job}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("jobs", nargs="*", metavar="words|join", default=list(jobs))
    parser.add_argument("--runs", type=int, default=2)
    parser.add_argument("--corpora", type=Path, default=corpora.DEFAULT_FOLDER)
    parser.add_argument("--pyspark", type=os.path.abspath, default="", metavar="FOLDER")
    options = parser.parse_args()
    if unknown := set(options.jobs) - set(jobs):
        parser.error(f"no such job: {', '.join(unknown)}")

    print("| Job | Program | Seconds | Range | Times fastwc's | Peak MB | Answer |")
    print("|---|---|---|---|---|---|---|")
    for job in options.jobs:
        expected, programs = jobs[job](options)
        results = alternate(programs, options.runs)
        for name, result in results.items():
            if failure := result.failure or results["fastwc"].failure:
                print(f"| {job} | {name} | | | | | failed: {failure} |")
                continue
            print(
                f"| {job} | {name} | {result.median:.2f} "
                f"| {min(result.seconds):.2f} to {max(result.seconds):.2f} "
                f"| {result.median / results['fastwc'].median:.1f} | {result.peak / 1e6:.0f} "
                f"| {'exact' if set(result.answers) == {expected} else 'WRONG'} |",
                flush=True,
            )


if __name__ == "__main__":
    if sys.argv[1:2] == ["--call"]:
        print(globals()[sys.argv[2]](*sys.argv[3:]))
    else:
        main()
