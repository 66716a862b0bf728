"""Time `top10` on a Dask cluster of two warm workers on this machine, against two local workers."""

import argparse
import sys
import tempfile
from pathlib import Path

import corpora
from timing import FASTWC, Program, alternate

sys.path.append(str(Path(__file__).parents[1] / "tests"))
from servers import DaskCluster

# The second call in a process, as in a notebook: Dask is imported, and local workers are warm too.
SECOND_CALL = """
import sys, time, fastwc
options = {"cluster": sys.argv[2]} if sys.argv[2:] else {"workers": 2}
for _ in range(2):
    start = time.perf_counter()
    ranking = fastwc.top(sys.argv[1], **options)
print(time.perf_counter() - start, file=sys.stderr)
sys.stdout.writelines(f"{count}\\t{token}\\n" for token, count in ranking)
"""


def compare(job: str, local: Program, cluster: Program, runs: int) -> None:
    here, there = alternate({"local": local, "cluster": cluster}, runs).values()
    if failure := here.failure or there.failure:
        sys.exit(f"{job}: {failure}")
    if len({*here.answers, *there.answers}) != 1:
        sys.exit(f"{job}: the answers differ")
    print(f"| {job} | {here.median:.2f} | {there.median:.2f} | {there.median / here.median:.2f} |")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--text", choices=corpora.TEXTS, default="source")
    parser.add_argument("--runs", type=int, default=5)
    corpora.add_folder_option(parser)
    args = parser.parse_args()
    path = corpora.build(args.corpora, f"{args.text}.txt")

    def command(*options: str) -> Program:
        return Program([FASTWC, "top10", path, *options], [path])

    def second_call(*address: str) -> Program:
        argv = [sys.executable, "-X", "utf8", "-c", SECOND_CALL, path, *address]
        return Program(argv, [path], clock=lambda run: float(run.stderr))

    print(f"| Top 10 of {args.text} | Local, s | Cluster, s | Ratio |\n|---|--:|--:|--:|")
    with tempfile.TemporaryDirectory() as folder, DaskCluster(Path(folder)) as cluster:
        address = cluster.address
        compare(
            "Whole command", command("--workers", "2"), command("--cluster", address), args.runs
        )
        compare("Second call in Python", second_call(), second_call(address), args.runs)


if __name__ == "__main__":
    main()
