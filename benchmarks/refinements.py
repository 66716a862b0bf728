"""What `--fold` and `phrases` cost, each beside the job that is most like it.

Every run of a command must give the same answer. Where the step changes nothing in the text, so
must its neighbour.
"""

import argparse
import sys

import corpora
from timing import FASTWC, Program, alternate

# The corpus, the command, its neighbour, and whether the two have the same answer.
JOBS = [
    ("prose.txt", "top --fold", "top --lower", True),
    ("multi.txt", "top --fold", "top --lower", False),
    ("multi.txt", "top --tokens words --fold", "top --tokens words --lower", False),
    ("prose.txt", "phrases", "count --ngram 2 --min-count 100000", False),
]


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--runs", type=int, default=3)
    corpora.add_folder_option(parser)
    arguments = parser.parse_args()
    for corpus, command, neighbour, agree in JOBS:
        path = corpora.build(arguments.corpora, corpus)
        programs = {c: Program([FASTWC, *c.split(), path], [path]) for c in (command, neighbour)}
        ours, other = alternate(programs, arguments.runs).values()
        if failure := ours.failure or other.failure:
            sys.exit(f"{corpus}, {command}: {failure}")
        if len({*ours.answers, *(other.answers if agree else [])}) != 1:
            sys.exit(f"{corpus}, {command}: the answers differ")
        print(
            f"{corpus}, {command}: {ours.median:.2f} s, {ours.peak / 1e6:.0f} MB; "
            f"{ours.median / other.median:.2f} times {neighbour}"
        )


if __name__ == "__main__":
    main()
