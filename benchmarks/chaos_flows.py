"""The flows that chaos.py runs: `python chaos_flows.py NAME INPUT [OPTION ...]`."""

import argparse
import warnings
from operator import add

from fastwc import flow


def words(path, output, **run):
    counts = flow.text(path).flat_map(str.split).count_by_value()
    for word, count in counts.sort(lambda pair: (-pair[1], pair[0])).iterate(**run):
        print(count, word, sep="\t")


def join(path, output, **run):
    """Each sale beside the number of its client's sales. The dataset is used twice."""
    sales = flow.records(path, ["client", "id"]).map(lambda sale: (sale["client"], sale["id"]))
    joined = sales.join(sales.group_by_key().map_values(len))
    joined.map(lambda pair: pair[1]).sort().save_text(output, **run)


def _sums(path):
    sales = flow.records(path, ["client", "amount"], where="shop != north")
    return sales.map(lambda sale: (sale["client"], int(sale["amount"]))).reduce_by_key(add)


def jsonl(path, output, **run):
    _sums(path).cache().sort().save_jsonl(output, ["client", "sum"], **run)


def parquet(path, output, **run):
    _sums(path).sort().save_parquet(output, ["client", "sum"], **run)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("name", choices=["words", "join", "jsonl", "parquet"])
    parser.add_argument("path")
    parser.add_argument("-v", "--verbose", action="store_true")
    for option in ("--output", "--chunk-size", "--memory", "--temp-dir"):
        parser.add_argument(option)
    for option in ("--workers", "--reduces"):
        parser.add_argument(option, type=int)
    options = vars(parser.parse_args())
    warnings.filterwarnings("ignore", "memory= is less")  # It is, so that a small flow spills.
    globals()[options.pop("name")](**options)
