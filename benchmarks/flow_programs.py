"""The programs that flows.py measures: `python flow_programs.py FUNCTION [ARGUMENT ...]`.

Each imports only what it uses, since start-up is timed too.
"""

import os
import sys

WORKERS = 2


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


def sums_fastwc(path, level, columns):
    from fastwc import flow

    where = None if level == "any" else f"level = {level}"
    events = flow.records(path, ["client", "bytes"] if columns == "two" else None, where=where)
    pairs = events.map(lambda event: (event["client"], event["bytes"]))
    return digest(pairs.reduce_by_key(lambda a, b: a + b).collect(workers=WORKERS))


def sums_dask(path, level, blocks):
    import json
    from operator import add

    import dask.bag

    lines = dask.bag.read_text(path, blocksize=os.path.getsize(path) // int(blocks) + 1)
    events = lines.map(json.loads)
    if level != "any":
        events = events.filter(lambda event: event["level"] == level)
    sums = events.foldby("client", lambda total, event: total + event["bytes"], 0, add, 0)
    return digest(sums.compute(scheduler="processes", num_workers=WORKERS, chunksize=1))


def group_and_sort(path, memory):
    from fastwc import flow

    pairs = flow.records(path).map(lambda event: (event["req"]["path"], event["bytes"]))
    return checksum(pairs.group_by_key().sort().iterate(workers=WORKERS, memory=memory))


def join_group_and_sort(path, memory):
    from fastwc import flow

    pages = flow.records(path).map(lambda page: (page["id"], page["text"]))
    joined = pages.join(pages).starmap(lambda number, texts: (number // 2, texts[number % 2]))
    ordered = joined.group_by_key().flat_map(lambda group: group[1]).sort()
    return checksum(ordered.iterate(workers=WORKERS, memory=memory))


def through_parquet(path, memory):
    import tempfile

    from fastwc import flow

    with tempfile.TemporaryDirectory() as folder:
        flow.records(path).save_parquet(folder, workers=WORKERS, memory=memory)
        texts = flow.records(folder).map(lambda page: page["text"])
        return checksum(texts.iterate(workers=WORKERS, memory=memory))


def checksum(items):
    """Of items in their order. It holds one at a time."""
    from zlib import crc32

    total = 0
    for item in items:
        total = crc32(str(item).encode(), total)
    return str(total)


if __name__ == "__main__":
    print(globals()[sys.argv[1]](*sys.argv[2:]))
