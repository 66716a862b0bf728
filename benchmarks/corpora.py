"""Build the benchmark corpora: `python benchmarks/corpora.py [NAME ...] [--corpora DIR]`.

The real texts come from Debian packages, which are downloaded and unpacked but not installed.
The rest are derived from them, or generated from a fixed seed. What exists is kept.
"""

import argparse
import gzip
import json
import os
import random
import shutil
import subprocess
import sys
import tempfile
import time
import zipfile
from collections.abc import Callable, Iterable, Iterator
from functools import partial
from itertools import accumulate, pairwise
from pathlib import Path

import logs

DEFAULT_FOLDER = Path.home() / ".cache" / "fastwc-corpora"
TEXTS = ("small", "prose", "dict", "multi", "source")
DISTINCT_WIDTH = 8
URL_PREFIX = b"https://www.example.org/catalogue/items/"

_SMALL_FILES = 20_000


def build(folder: Path, name: str) -> Path:
    """Return the path of a corpus, which is made if need be and appears whole or not at all."""
    path = folder / name
    if not path.exists():
        print(f"building {path}", file=sys.stderr)
        folder.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(dir=folder) as work:
            draft = Path(work, name)
            RECIPES[name](draft, partial(build, folder))
            draft.rename(path)
    return path


# A recipe writes `out`, may use the folder around it, and gets other corpora from `need`.
Need = Callable[[str], Path]


def _bible(out: Path, need: Need) -> None:
    root = _unpack(out.parent, "bible-kjv", "bible-kjv-text")
    reader = [root / "usr/bin/bible", "-p", root / "usr/lib", "-l0", "Gen1:1-Rev22:21"]
    _write(out, [subprocess.check_output(reader)] * 10)


def _dictionary(out: Path, need: Need) -> None:
    packed = _unpack(out.parent, "dict-gcide") / "usr/share/dictd/gcide.dict.dz"
    _write(out, [_valid(gzip.decompress(packed.read_bytes()))] * 10)


def _manuals_and_sayings(out: Path, need: Need) -> None:
    manuals = [f"manpages-{language}" for language in ("ru", "de", "fr", "ja")]
    sayings = [f"fortunes-{language}" for language in ("ru", "de", "zh")]
    share = _unpack(out.parent, *manuals, *sayings) / "usr/share"
    paths = [*(share / "man").rglob("*"), *(share / "games/fortunes").rglob("*")]
    texts = [
        gzip.decompress(path.read_bytes()) if path.suffix == ".gz" else path.read_bytes()
        for path in sorted(paths, key=os.fsencode)
        if path.is_file() and not path.is_symlink() and path.suffix != ".dat"
    ]
    _write(out, [_valid(b"".join(texts))] * 10)


def _linux(out: Path, need: Need) -> None:
    packed = _unpack(out.parent, "linux-source-6.1") / "usr/src/linux-source-6.1.tar.xz"
    # iconv lets code points past U+10FFFF through, so this text keeps a few stray bytes.
    pipeline = r"""tar -xOf "$1" | tr -d '\0' | { iconv -c -f utf8 -t utf8 || true; } >"$2" """
    subprocess.run(["bash", "-o", "pipefail", "-c", pipeline, "bash", packed, out], check=True)


def _tenfold(name: str, out: Path, need: Need) -> None:
    _write(out, [need(name).read_bytes()] * 10)


def _first_kilobyte(out: Path, need: Need) -> None:
    out.write_bytes(need("small.txt").read_bytes()[:1000])


def _small_files(out: Path, need: Need) -> None:
    lines = need("small.txt").read_bytes().splitlines(keepends=True)
    edges = [len(lines) * n // _SMALL_FILES for n in range(_SMALL_FILES + 1)]
    out.mkdir()
    for number, (start, end) in enumerate(pairwise(edges)):
        _write(out / f"{number:05}.txt", lines[start:end])


def _zip(out: Path, need: Need) -> None:
    with zipfile.ZipFile(out, "w", zipfile.ZIP_DEFLATED) as archive:
        for path in sorted(need("small-files").iterdir()):
            archive.write(path, path.name)


def _small_json_lines(out: Path, need: Need) -> None:
    out.mkdir()
    for path in need("small-files").iterdir():
        _write(out / f"{path.stem}.jsonl", _as_records(path))


def _gzip(out: Path, need: Need) -> None:
    with open(need("prose.txt"), "rb") as text, gzip.open(out, "wb", compresslevel=6) as packed:
        shutil.copyfileobj(text, packed)


def _json_lines(out: Path, need: Need) -> None:
    _write(out, _as_records(need("prose.txt")))


def _as_records(text: Path) -> Iterator[bytes]:
    for number, line in enumerate(text.read_text("utf-8").splitlines()):
        yield b'{"id": %d, "text": %b}\n' % (number, json.dumps(line).encode())


def _parquet(out: Path, need: Need) -> None:
    import pyarrow.json
    import pyarrow.parquet

    table = pyarrow.json.read_json(need("prose.jsonl"))
    pyarrow.parquet.write_table(table, out, row_group_size=122_880)  # as DuckDB writes them


def _readings(out: Path, need: Need) -> None:
    """Rows so short that a condition is much of the work. Each spells one instant three ways."""
    rng, start = random.Random(0), 1_735_689_600  # of 2025
    with open(out, "w", encoding="ascii") as file:
        file.write("station,seconds,iso,access\n")
        for _ in range(5_000_000):
            seconds = start + rng.randrange(365 * 86_400)
            spelt = time.strftime(
                "%Y-%m-%dT%H:%M:%SZ,%d/%b/%Y:%H:%M:%S +0000", time.gmtime(seconds)
            )
            file.write(f"s{rng.randrange(400)},{seconds},{spelt}\n")


def _flow_events(count: int, out: Path, need: Need) -> None:
    """Records of 200,000 clients that follow Zipf's law. One in 100 is an error."""
    rng = random.Random(0)
    clients = [".".join(map(str, rng.randbytes(4))) for _ in range(200_000)]
    weights = list(accumulate(1 / rank for rank in range(1, len(clients) + 1)))
    levels = rng.choices([("info", 200), ("warn", 404), ("error", 500)], [93, 6, 1], k=count)
    notes = ["request served", "cache miss, fetched upstream", r"upstream said \"try again\""]
    with open(out, "w", encoding="ascii") as file:
        for n, client in enumerate(rng.choices(clients, cum_weights=weights, k=count)):
            (level, status), (minute, second) = levels[n], divmod(n * 86_400 // count, 60)
            file.write(
                f'{{"time":"2026-03-01T{minute // 60:02}:{minute % 60:02}:{second:02}Z",'
                f'"level":"{level}","client":"{client}",'
                f'"req":{{"path":"/api/v2/items/{rng.getrandbits(32):x}","status":{status}}},'
                f'"bytes":{rng.randrange(100_000)},"ms":{rng.randrange(50_000) / 100},'
                f'"msg":"{rng.choice(notes)}"}}\n'
            )


def _corpus(out: Path, need: Need) -> None:
    """The dictionary as records of about 3 KB, each with an id and a URL."""
    rng, paragraphs = random.Random(0), need("dict.txt").read_text("utf-8").split("\n\n")
    with open(out, "w", encoding="ascii") as file:
        for number, start in enumerate(range(0, len(paragraphs), 20)):
            site, page = int(rng.paretovariate(0.5)), rng.randrange(9)
            url = f"https://site{site}.example/entries/{start}?page={page}"
            text = "\n\n".join(paragraphs[start : start + 20])
            file.write(json.dumps({"id": number, "url": url, "text": text}) + "\n")


def _corpus_as_parquet(out: Path, need: Need) -> None:
    import pyarrow.json
    import pyarrow.parquet

    table = pyarrow.json.read_json(need("corpus.jsonl"))
    pyarrow.parquet.write_table(table, out, row_group_size=1000, compression="zstd")


def _events_as_parquet(out: Path, need: Need) -> None:
    import pyarrow.csv
    import pyarrow.parquet

    table = pyarrow.concat_tables([pyarrow.csv.read_csv(need("events.csv"))] * 5)
    pyarrow.parquet.write_table(table, out, row_group_size=120_000)


def _packed(name: str, command: str, out: Path, need: Need) -> None:
    """Run a command of the shell, in which $1 is another corpus and $2 is the output."""
    subprocess.run(["bash", "-eo", "pipefail", "-c", command, "bash", need(name), out], check=True)


def _flow_pages(out: Path, need: Need) -> None:
    """A thousand records, each with a text of 500 KB."""
    rng = random.Random(0)
    texts = (rng.randbytes(250_000).hex().encode() for _ in range(1000))
    _write(out, (b'{"id":%d,"text":"%s"}\n' % numbered for numbered in enumerate(texts)))


def _distinct(millions: int, out: Path, need: Need) -> None:
    """Tokens of eight letters, ten to a line, scattered over the alphabet and none twice."""
    import numpy as np

    stride = 129_061_937_879  # It shares no factor with 26, so its multiples do not repeat.
    with open(out, "wb") as file:
        for start in range(0, millions * 10**6, 10**6):
            numbers = np.arange(start, start + 10**6, dtype=np.int64) * stride
            cells = np.full((10**6, DISTINCT_WIDTH + 1), ord(" "), np.uint8)
            for place in range(DISTINCT_WIDTH):
                numbers, letter = np.divmod(numbers, 26)
                cells[:, place] = ord("a") + letter
            cells[9::10, -1] = ord("\n")
            file.write(cells)


def _urls(name: str, out: Path, need: Need) -> None:
    """A URL for each token of another corpus. All have the same first 40 bytes."""
    with open(need(name), "rb") as tokens, open(out, "wb") as file:
        while lines := tokens.readlines(1 << 20):
            file.write(URL_PREFIX + (b"\n" + URL_PREFIX).join(b"".join(lines).split()) + b"\n")


def _one_token(out: Path, need: Need) -> None:
    """500 MB, in which 99 of each 100 tokens are the same, and the others all differ."""
    _write(out, (b"elm " * 99 + b"%d\n" % number for number in range(1_240_000)))


def _unpack(work: Path, *packages: str) -> Path:
    subprocess.run(["apt-get", "download", "-qq", *packages], cwd=work, check=True)
    for package in work.glob("*.deb"):
        subprocess.run(["dpkg-deb", "--extract", package, work / "root"], check=True)
    return work / "root"


def _dictionary_once(need: Need) -> str:
    with open(need("dict.txt"), "rb") as file:
        return file.read(need("dict.txt").stat().st_size // 10).decode()


def _documents(out: Path, need: Need) -> None:
    paragraphs = enumerate(filter(str.strip, _dictionary_once(need).split("\n\n")))
    records = ({"id": n, "letter": text.strip()[0].upper(), "text": text} for n, text in paragraphs)
    _write(out, (f"{json.dumps(record)}\n".encode() for record in records))


def _thirteen_grams(out: Path, need: Need) -> None:
    words = _dictionary_once(need).split()
    _write(
        out, (f"{' '.join(words[n : n + 13])}\n".lower().encode() for n in range(0, 5 * 10**6, 5))
    )


def _valid(data: bytes) -> bytes:
    """Drop what is not UTF-8, which some peers refuse."""
    return data.decode(errors="ignore").encode()


def _write(path: Path, pieces: Iterable[bytes]) -> None:
    with open(path, "wb") as file:
        file.writelines(pieces)


RECIPES: dict[str, Callable[[Path, Need], None]] = {
    "small.txt": _bible,
    "prose.txt": partial(_tenfold, "small.txt"),
    "dict.txt": _dictionary,
    "multi.txt": _manuals_and_sayings,
    "source.txt": _linux,
    "tiny.txt": _first_kilobyte,
    "small-files": _small_files,
    "small-files.zip": _zip,
    "small-files-jsonl": _small_json_lines,
    "prose-4gb.txt": partial(_tenfold, "prose.txt"),
    "prose.txt.gz": _gzip,
    "prose.jsonl": _json_lines,
    "prose.parquet": _parquet,
    "docs.jsonl": _documents,
    "docs-10.jsonl": partial(_tenfold, "docs.jsonl"),
    "13-grams.txt": _thirteen_grams,
    "web.log": lambda out, need: logs.web(out),
    "auth.log": lambda out, need: logs.auth(out),
    "events.jsonl": lambda out, need: logs.events_as_json(out),
    "events.csv": lambda out, need: logs.events_as_csv(out),
    "events.logfmt": lambda out, need: logs.events_as_logfmt(out),
    "events.parquet": _events_as_parquet,
    "ids.txt": lambda out, need: logs.ids(out),
    "stations.csv": logs.stations,
    "corpus.jsonl": _corpus,
    "corpus.parquet": _corpus_as_parquet,
    "corpus.jsonl.zst": partial(_packed, "corpus.jsonl", 'zstd -qc "$1" >"$2"'),
    "shards": partial(
        _packed,
        "corpus.jsonl",
        '''mkdir "$2"; split -dn l/8 --filter 'gzip >"$FILE.jsonl.gz"' "$1" "$2/part-"''',
    ),
    "web.log.gz": partial(_packed, "web.log", 'gzip <"$1" >"$2"'),
    "dump.txt.bz2": partial(_packed, "dict.txt", 'head -c 120000000 "$1" | bzip2 >"$2"'),
    "dump.txt.xz": partial(_packed, "dict.txt", 'head -c 120000000 "$1" | xz -2 -T2 >"$2"'),
    "readings.csv": _readings,
    "flow-events.jsonl": partial(_flow_events, 3_000_000),
    "flow-events-tenth.jsonl": partial(_flow_events, 300_000),
    "flow-pages.jsonl": _flow_pages,
    "distinct-5m.txt": partial(_distinct, 5),
    "distinct-50m.txt": partial(_distinct, 50),
    "urls-5m.txt": partial(_urls, "distinct-5m.txt"),
    "urls-50m.txt": partial(_urls, "distinct-50m.txt"),
    "one-token.txt": _one_token,
}


def add_folder_option(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--corpora",
        type=lambda text: Path(text).resolve(),
        default=DEFAULT_FOLDER,
        metavar="DIR",
        help="where the corpora are kept (default: %(default)s)",
    )


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="*", metavar="NAME", help=", ".join(RECIPES))
    add_folder_option(parser)
    args = parser.parse_args()
    if unknown := set(args.names) - set(RECIPES):
        parser.error(f"no such corpus: {', '.join(sorted(unknown))}")
    for name in args.names or RECIPES:
        build(args.corpora, name)
