"""What chaos.py runs: small inputs, commands, and their right answers in plain Python."""

import bz2
import csv
import gzip
import json
import random
import sys
from collections import Counter, defaultdict
from collections.abc import Iterable
from datetime import UTC, datetime, timedelta
from decimal import Decimal
from itertools import pairwise
from math import ceil
from pathlib import Path
from typing import NamedTuple

import regex
from timing import FASTWC

FLOW = [sys.executable, Path(__file__).with_name("chaos_flows.py")]
LINES, FILES, SALES = 12_000, 12, 12_000
OPENING = datetime(2025, 3, 1, tzinfo=UTC)
GPT2 = r"'(?:[sdmt]|ll|ve|re)| ?\p{L}+| ?\p{N}+| ?[^\s\p{L}\p{N}]+|\s+(?!\S)|\s+"


class Work(NamedTuple):
    family: str
    command: list[str | Path]
    input: str  # its name among the inputs
    answer: bytes
    saves: bool = False  # to a folder, which `--output` must name
    weight: int = 3  # how often it is drawn


def prepare(folder: Path, chance: random.Random) -> dict[str, Work]:
    """Write the inputs, each file also as NAME.gz, and return the work by name."""

    def word() -> str:
        return f"{chance.choice('wW')}{int(chance.paretovariate(0.25)):x}"

    lines = [" ".join(word() for _ in range(chance.randrange(16))) + "\n" for _ in range(LINES)]
    text, files = "".join(lines), ["".join(lines[n::FILES]) for n in range(FILES)]
    sales = [
        {
            "id": number,
            "time": (OPENING + timedelta(seconds=7 * number)).isoformat(),
            "shop": chance.choice(["north", "south", "west"]),
            "client": word(),
            "amount": chance.randrange(1000),
            "note": f'{word()}, "{word()}"\n{word()}',
        }
        for number in range(SALES)
    ]
    (folder / "text").write_text(text)
    (folder / "utf16").write_text(text, "utf-16")
    (folder / "bzip2").write_bytes(bz2.compress(text.encode(), 1))
    (folder / "sales.jsonl").write_text("".join(json.dumps(sale) + "\n" for sale in sales))
    with open(folder / "sales.csv", "w", newline="") as file:
        csv.writer(file).writerows([sales[0], *(sale.values() for sale in sales)])
    for path in list(folder.iterdir()):
        Path(f"{path}.gz").write_bytes(gzip.compress(path.read_bytes(), 1))
    (folder / "texts").mkdir()
    for number, content in enumerate(files):
        (folder / "texts" / str(number)).write_text(content)
    of_text = _counts(text) | _documents(text, files)
    return of_text | _records(sales) | _measures(sales) | _flows(text, sales)


def read_answer(path: Path) -> bytes:
    """Return the content of an output file, or of a saved folder's files as text."""
    if path.is_dir():
        return b"".join(map(read_answer, sorted(path.iterdir())))
    if path.suffix != ".parquet":
        return path.read_bytes()
    from pyarrow import parquet

    return _tsv(row.values() for row in parquet.read_table(path).to_pylist())


def _counts(text: str) -> dict[str, Work]:
    words, lower = _ranked(text.split()), _ranked(text.lower().split())
    pairs = _ranked(" ".join(pair) for line in text.split("\n") for pair in pairwise(line.split()))
    upper = _ranked(text.upper().split())
    pre_tokens = _ranked(regex.findall(GPT2, text))
    escaped = [(count, token.replace("\n", "\\n")) for count, token in pre_tokens]
    return {
        "top": _count("counts", "top10", "text", words[:10]),
        "count": _count("counts", "count", "text", words),
        "lower": _count("counts", "count --tokens words --lower", "text", lower),
        "bigrams": _count("counts", "top100 --ngram 2", "text", pairs[:100]),
        "transform": _count("counts", "count --transform builtins:str.upper", "text", upper),
        "utf-16": _count("counts", "count", "utf16", words),
        "bzip2": _count("counts", "top10", "bzip2", words[:10]),
        "pre-tokens": _count("counts", "count --tokens gpt2", "text", escaped),
    }


def _documents(text: str, files: list[str]) -> dict[str, Work]:
    paragraphs = [paragraph.split() for paragraph in text.lower().split("\n\n")]
    words = _ranked(word for each in paragraphs for word in set(each))
    pairs = _ranked(" ".join(pair) for each in paragraphs for pair in pairwise(each))
    in_files = _ranked(word for file in files for word in set(file.split()))
    by_paragraph = "count --lower --doc-freq --document paragraph"
    within = "count --lower --ngram 2 --ngram-within paragraph"
    return {
        "paragraphs": _count("documents", by_paragraph, "text", words),
        "bigrams in paragraphs": _count("documents", within, "text", pairs),
        "files": _count("documents", "count --doc-freq", "texts", in_files),
    }


def _records(sales: list[dict]) -> dict[str, Work]:
    notes = _ranked(word for sale in sales for word in sale["note"].split())
    large = _ranked(sale["client"] for sale in sales if sale["amount"] >= 300)
    amounts, shops = defaultdict(list), defaultdict(list)
    for sale in sales:
        amounts[sale["shop"], sale["client"]].append(sale["amount"])
        shops[sale["client"]].append(sale["shop"])
    sums = [(*key, len(each), sum(each)) for key, each in amounts.items()]
    sums.sort(key=lambda row: (row[0], -row[3], row[1]))
    spread = [(client, len(each), len(set(each))) for client, each in shops.items()]
    spread.sort(key=lambda row: (-row[2], row[0]))
    field = "count --field client"
    return {
        "column": _count("records", "count --column note", "sales.csv", notes),
        "where": _count("records", f"{field} --where amount>=300", "sales.jsonl", large),
        "sum": _count("summaries", f"{field} --by shop --sum amount", "sales.csv", sums),
        "distinct": _count("summaries", f"{field} --distinct shop", "sales.jsonl", spread),
    }


def _measures(sales: list[dict]) -> dict[str, Work]:
    since = (OPENING + timedelta(hours=3)).isoformat()
    late = _ranked(sale["client"] for sale in sales if sale["time"] >= since)
    hours = Counter((sale["time"][:13] + ":00:00+00:00", sale["shop"]) for sale in sales)
    per_hour = [(*key, count) for key, count in sorted(hours.items())]
    masked = _ranked(regex.sub(r"^(?![a-zA-Z]+\d$).*\d.*", "*", sale["client"]) for sale in sales)
    amounts = defaultdict(list)
    for sale in sales:
        amounts[sale["shop"]].append(sale["amount"])
    figures = [(shop, len(each), *_stats(sorted(each))) for shop, each in amounts.items()]
    figures.sort(key=lambda row: (-row[1], row[0]))
    return {
        "since": _count("measures", f"count --field client --since {since}", "sales.jsonl", late),
        "per": _count("measures", "count --per 1h --by shop", "sales.jsonl", per_hour),
        "mask": _count("measures", "count --field client --mask", "sales.jsonl", masked),
        "stats": _count("measures", "count --field shop --stats amount", "sales.csv", figures),
    }


def _stats(ordered: list[int]) -> tuple[object, ...]:
    """Return the minimum, the mean, three percentiles by nearest rank, and the maximum."""
    mean = round(Decimal(sum(ordered)) / len(ordered), 18).normalize()
    percentiles = [ordered[ceil(len(ordered) * rank / 100) - 1] for rank in (50, 95, 99)]
    return ordered[0], f"{mean:f}", *percentiles, ordered[-1]


def _flows(text: str, sales: list[dict]) -> dict[str, Work]:
    per_client, sums = Counter(sale["client"] for sale in sales), Counter[str]()
    for sale in sales:
        if sale["shop"] != "north":
            sums[sale["client"]] += sale["amount"]
    joined = _tsv((sale["id"], per_client[sale["client"]]) for sale in sales)
    rows = sorted(sums.items())
    as_json = "".join(f'{{"client":"{client}","sum":{total}}}\n' for client, total in rows).encode()
    return {
        "flow words": Work("flows", [*FLOW, "words"], "text", _tsv(_ranked(text.split()))),
        "flow join": Work("flows", [*FLOW, "join"], "sales.jsonl", joined, saves=True),
        "flow jsonl": Work("flows", [*FLOW, "jsonl"], "sales.jsonl", as_json, saves=True),
        # This is drawn seldom, as each of its processes imports pyarrow and pandas.
        "flow parquet": Work("flows", [*FLOW, "parquet"], "sales.jsonl", _tsv(rows), True, 1),
    }


def _count(family: str, arguments: str, input: str, rows: list[tuple]) -> Work:
    return Work(family, [FASTWC, *arguments.split()], input, _tsv(rows))


def _ranked(tokens: Iterable[str]) -> list[tuple[int, str]]:
    rows = [(count, token) for token, count in Counter(tokens).items()]
    return sorted(rows, key=lambda row: (-row[0], row[1]))


def _tsv(rows: Iterable[Iterable[object]]) -> bytes:
    return "".join("\t".join(map(str, row)) + "\n" for row in rows).encode()
