"""Time pre-tokens, `--tokenizer` and `bpe`, each against its target.

The peers need a Python of their own, since tokenizers 0.23 is the last release with a trainer:

    python -m venv /tmp/peers && /tmp/peers/bin/pip install gigatoken 'tokenizers==0.23.*'
    python benchmarks/models.py --peers /tmp/peers/bin/python
"""

import argparse
import json
import subprocess
import tempfile
from collections import Counter
from collections.abc import Callable
from functools import partial
from pathlib import Path

import corpora
import regex
from targets import cell, check, measure, row
from timing import FASTWC, Program, Result, Run

Build = Callable[[str], Path]

GPT2 = r"'(?:[sdmt]|ll|ve|re)| ?\p{L}++| ?\p{N}++| ?[^\s\p{L}\p{N}]++|\s++$|\s+(?!\S)|\s"
VOCABULARY = 32_000

ENCODE = """
import json, sys, awkward, gigatoken, numpy
ids = gigatoken.Tokenizer(sys.argv[1]).encode_files(sys.argv[2])
print(json.dumps(numpy.bincount(awkward.to_numpy(awkward.flatten(ids))).tolist()))
"""
TRAIN = f"""
import pathlib, sys, gigatoken
print(len(gigatoken.train_bpe(pathlib.Path(sys.argv[1]), {VOCABULARY}, [])[0]))
"""
# It trains with the pre-tokenizer of fastwc's file, and prints the tokens of each for a text.
COMPARE = f"""
import sys
from tokenizers import Tokenizer, models, pre_tokenizers, trainers
ours, theirs = Tokenizer.from_file(sys.argv[1]), Tokenizer(models.BPE())
theirs.pre_tokenizer = ours.pre_tokenizer
seen, unseen = (open(path, newline="").read() for path in sys.argv[2:])
options = dict(initial_alphabet=pre_tokenizers.ByteLevel.alphabet(), show_progress=False)
trainer = trainers.BpeTrainer(vocab_size={VOCABULARY}, **options)
theirs.train_from_iterator([seen], trainer)
print(*(len(each.encode(unseen).ids) for each in (ours, theirs)))
"""


def pretokens(build: Build, peers: str, runs: int) -> None:
    path = build("dict.txt")
    ours = _fastwc("count", path, "--tokens", "gpt2", "--format", "jsonl")._replace(answer=_counts)
    plain = _fastwc("count", path)
    ours, plain = measure({"gpt2": ours, "plain": plain}, runs)
    # The corpus is ten copies of one text, and the seams between them are all alike.
    copy = (text := path.read_bytes())[: len(text) // 10].decode()
    start, end = copy[:1000], copy[-1000:]
    found = [Counter(regex.findall(GPT2, each)) for each in (copy, end + start, end, start)]
    expected = Counter[str]()
    for counts, times in zip(found, (10, 9, -9, -9), strict=True):
        expected.update({token: times * count for token, count in counts.items()})
    check("pre-tokens", ours, frozenset((+expected).items()))
    row("`count --tokens gpt2` against the plain count", ours, plain, "at most 2")


def tokenizer(build: Build, peers: str, runs: int) -> None:
    from huggingface_hub import hf_hub_download

    path, file = build("dict.txt"), hf_hub_download("openai-community/gpt2", "tokenizer.json")
    ours = _fastwc("count", path, "--tokenizer", file, "--format", "jsonl")._replace(answer=_counts)
    theirs = Program([peers, "-c", ENCODE, file, path], [path])
    theirs, ours = measure({"gigatoken": theirs, "fastwc": ours}, runs)
    ids, totals = (
        json.loads(Path(file).read_bytes())["model"]["vocab"],
        json.loads(theirs.answers[0]),
    )
    expected = {token: totals[n] for token, n in ids.items() if n < len(totals) and totals[n]}
    check("tokens", ours, frozenset(expected.items()))
    row("gigatoken against `count --tokenizer`", theirs, ours, "at least 2.5, in 400 MB")


def training(build: Build, peers: str, runs: int) -> None:
    path = build("dict.txt")
    ours = _fastwc("bpe", path, "--vocab-size", VOCABULARY)
    theirs = Program([peers, "-c", TRAIN, path], [path], once=True)
    theirs, ours = measure({"gigatoken": theirs, "fastwc": ours}, runs)
    _check_vocabulary(ours)
    row("gigatoken against `bpe`", theirs, ours, "at least 4")


def memory(build: Build, peers: str, runs: int) -> None:
    # A few bytes of the source are stray.
    options = ["--vocab-size", VOCABULARY, "--memory", "2GB", "--encoding", "utf-8"]
    [ours] = measure({"source": _fastwc("bpe", build("source.txt"), *options)}, runs)
    _check_vocabulary(ours)
    print(f"| `bpe --memory 2GB`, source | {cell(ours)} | | | within 2 GB |", flush=True)


def quality(build: Build, peers: str, runs: int) -> None:
    """Train on the first 10 MB of dict, and encode the megabyte after that."""
    with open(build("dict.txt"), newline="") as file, tempfile.TemporaryDirectory() as folder:
        seen, unseen, trained = (Path(folder, name) for name in ("seen", "unseen", "trained.json"))
        seen.write_text(file.read(10_000_000))
        unseen.write_text(file.read(1_000_000))
        for pattern in ("gpt2", "cl100k", "o200k"):
            options = ["--tokens", pattern, "--vocab-size", str(VOCABULARY), "-o", trained]
            subprocess.run([FASTWC, "bpe", seen, *options], check=True)
            printed = subprocess.check_output([peers, "-c", COMPARE, trained, seen, unseen])
            ours, theirs = map(int, printed.split())
            job = f"Held-out tokens, `bpe --tokens {pattern}` against tokenizers 0.23"
            print(f"| {job} | {ours:,} | {theirs:,} | {ours / theirs:.4f} | 0.995 to 1.005 |")


def _fastwc(command: str, path: Path, *options: object) -> Program:
    return Program([FASTWC, command, path, *map(str, options)], [path])


def _counts(run: Run) -> frozenset[tuple[str, int]]:
    return frozenset(
        (each["token"], each["count"]) for each in map(json.loads, run.stdout.splitlines())
    )


def _check_vocabulary(result: Result) -> None:
    """Every run must write the same file, with a whole vocabulary."""
    file = result.answers[0]
    check("bpe", result, len(json.loads(file)["model"]["vocab"]) == VOCABULARY and file)


JOBS = {job.__name__: job for job in (pretokens, tokenizer, training, memory, quality)}


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("jobs", nargs="*", metavar="JOB", help=f"default: {' '.join(JOBS)}")
    parser.add_argument("--peers", required=True, metavar="PYTHON")
    parser.add_argument("--runs", type=int, default=3)
    corpora.add_folder_option(parser)
    arguments = parser.parse_args()
    print("| Job | First | Second | Ratio | Target |\n|---|--:|--:|--:|---|")
    for name in arguments.jobs or JOBS:
        JOBS[name](partial(corpora.build, arguments.corpora), arguments.peers, arguments.runs)


if __name__ == "__main__":
    main()
