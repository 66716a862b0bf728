"""What `--every 1` costs at 1,000 lines a second, after 10 MB and after 1 GB of one vocabulary.

The 1 GB is the first 10 MB a hundred times. The last ranking must equal that of the same text.
"""

import argparse
import subprocess
import sys
import tempfile
import time
from collections import Counter
from pathlib import Path

import corpora
import psutil
from timing import FASTWC, tree_memory

_START, _LINES_A_SECOND, _WRITES_A_SECOND = 10_000_000, 1000, 50
JOBS = {"status": 9, "path": 7}  # the numbers of their fields in an access log


def cpu_seconds(process):
    return sum(sum(each.cpu_times()[:4]) for each in [process, *process.children(recursive=True)])


def disk_bytes(process, folder):
    """Files that are removed but still mapped take room too."""
    mapped = [each.size for each in process.memory_maps() if each.path.startswith(folder)]
    return sum(mapped) + sum(p.stat().st_size for p in Path(folder).rglob("*") if p.is_file())


def follow(field, lines, copies, seconds):
    with tempfile.TemporaryDirectory() as folder, tempfile.TemporaryFile() as out:
        argv = [FASTWC, "top10", "--field", str(field), "--every", "1", "--temp-dir", folder]
        child = subprocess.Popen(argv, stdin=subprocess.PIPE, stdout=out)
        process, step = psutil.Process(child.pid), _LINES_A_SECOND // _WRITES_A_SECOND
        child.stdin.writelines([b"".join(lines)] * copies)

        def trickle(first, writes):
            began = time.monotonic()
            for n in range(writes):
                child.stdin.write(b"".join(lines[(first + n) * step : (first + n + 1) * step]))
                child.stdin.flush()
                time.sleep(max(began + (n + 1) / _WRITES_A_SECOND - time.monotonic(), 0))

        trickle(0, warming := 3 * _WRITES_A_SECOND)
        before = cpu_seconds(process)
        trickle(warming, timed := seconds * _WRITES_A_SECOND)
        share = (cpu_seconds(process) - before) / seconds
        memory, disk = tree_memory(child.pid), disk_bytes(process, folder)
        child.communicate()
        out.seek(0)
        last = out.read().split(b"\n\n")[-2].split(b"\n")
    counts = Counter(line.split()[field - 1] for line in lines)
    counts = Counter({token: copies * count for token, count in counts.items()})
    counts.update(line.split()[field - 1] for line in lines[: (warming + timed) * step])
    top = sorted(counts.items(), key=lambda pair: (-pair[1], pair[0]))[:10]
    if last != [b"%d\t%s" % (count, token) for token, count in top]:
        sys.exit("the last ranking is wrong")
    return (
        f"{len(counts):,} tokens, {share:.1%} of a core, "
        f"{memory / 1e6:.0f} MB of memory, {disk / 1e6:.1f} MB of disk"
    )


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("jobs", nargs="*", help=f"any of {', '.join(JOBS)}; by default all")
    parser.add_argument("--seconds", type=int, default=10, help="how long to measure")
    corpora.add_folder_option(parser)
    arguments = parser.parse_args()
    with corpora.build(arguments.corpora, "web.log").open("rb") as file:
        lines = file.readlines(_START)
    for name in arguments.jobs or JOBS:
        for copies, size in ((1, "10 MB"), (100, "1 GB")):
            cost = follow(JOBS[name], lines, copies, arguments.seconds)
            print(f"{name}, after {size}: {cost}", flush=True)


if __name__ == "__main__":
    main()
