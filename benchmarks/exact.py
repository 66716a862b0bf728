"""Check that `fastwc count` gives what `Counter` gives on every text, in the same order."""

import argparse
import subprocess
import sys
import tempfile
from pathlib import Path

import corpora
import oracle
from timing import FASTWC


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, epilog="Other options go to fastwc.")
    corpora.add_folder_option(parser)
    args, options = parser.parse_known_args()
    status = 0
    print("| Text | Distinct tokens | Equal to `Counter` |\n|---|--:|---|")
    for text in corpora.TEXTS:
        path = corpora.build(args.corpora, f"{text}.txt")
        expected = oracle.answer(path)
        with tempfile.TemporaryDirectory() as work:
            table = Path(work, "table.tsv")
            subprocess.run([FASTWC, "count", path, "-o", table, *options], check=True)
            equal = oracle.digest(table) == expected.sha256
        print(f"| {text} | {expected.distinct:,} | {'yes' if equal else 'NO'} |", flush=True)
        status |= not equal
    return status


if __name__ == "__main__":
    sys.exit(main())
