"""Time one Python call, as a notebook would make it: `python benchmarks/calls.py NAME PATH`.

Each function prepares, untimed, and returns the call. The seconds go to standard error, and the
call's top ten to standard output.
"""

import sys
import time
from collections import Counter
from itertools import islice

ROWS = 1_000_000


def _column(path):
    import pandas as pd

    with open(path, encoding="utf-8") as file:
        return pd.Series([line.rstrip("\n") for line in islice(file, ROWS)])


def column_fastwc(path):
    from fastwc import count_texts

    column = _column(path)
    return lambda: count_texts(column).most_common(10)


def column_counter(path):
    column = _column(path)

    def call():
        counter = Counter()
        for start in range(0, len(column), 1000):
            counter.update(" ".join(column.iloc[start : start + 1000].tolist()).split())
        return counter.most_common(10)

    return call


def column_pandas(path):
    column = _column(path)
    return lambda: column.str.split().explode().value_counts().head(10).items()


def count_and_show(path):
    import pyarrow  # noqa: F401 - as in `load_and_show`

    from fastwc import count

    return lambda: _shown(count(path))


def load_and_show(path):
    import pyarrow  # noqa: F401 - a notebook pays for the import once, not for each load

    from fastwc import load

    return lambda: _shown(load(path))


def _shown(counts):
    if "<table" not in counts._repr_html_():
        sys.exit("no table was shown")
    return counts.most_common(10)


def top_again(path):
    from fastwc import top

    top(path)
    return lambda: top(path)


def top_counter(path):
    def call():
        counter = Counter()
        with open(path, "rb") as file:
            while data := file.read(1 << 16) + file.readline():
                counter.update(data.decode("utf-8", "surrogateescape").split())
        return counter.most_common(10)

    return call


if __name__ == "__main__":
    call = globals()[sys.argv[1]](sys.argv[2])
    start = time.perf_counter()
    ranking = list(call())
    print(time.perf_counter() - start, file=sys.stderr)
    for token, count in ranking:
        print(count, token, sep="\t")
