"""The other ways to count, each as a command that writes `COUNT<TAB>TOKEN` lines, best first.

The path of the input is an argument of the command, and never part of a query's text.
"""

import shlex
import sys
from pathlib import Path

Argv = list[str | Path]

_RANKED = "ORDER BY c DESC, w"
_PRINT = "for count, token in rows: print(count, token, sep='\\t')"


def _python(code: str, *arguments: str | Path) -> Argv:
    return [sys.executable, "-X", "utf8", "-c", f"import sys\n{code}", *arguments]


def _shell(pipeline: str, path: Path) -> Argv:
    return ["env", "LC_ALL=C", "sh", "-c", pipeline, "sh", path]


def counter(path: Path) -> Argv:
    code = f"""
from collections import Counter
counter = Counter()
with open(sys.argv[1], "rb") as file:
    while data := file.read(1 << 16) + file.readline():
        counter.update(data.decode("utf-8", "surrogateescape").split())
rows = [(count, token) for token, count in counter.most_common(10)]
{_PRINT}"""
    return _python(code, path)


def counter_of_pairs(path: Path) -> Argv:
    code = f"""
from collections import Counter
counter = Counter()
with open(sys.argv[1], errors="surrogateescape") as file:
    for tokens in map(str.split, file):
        counter.update(zip(tokens, tokens[1:]))
rows = [(count, " ".join(pair)) for pair, count in counter.most_common(10)]
{_PRINT}"""
    return _python(code, path)


def sort_uniq(path: Path) -> Argv:
    return _shell(
        r"""tr -s '[:space:]' '\n' <"$1" | sort -S 25% | uniq -c | sort -S 10% -srn |"""
        r""" awk 'NF == 2 { print $1 "\t" $2; if (++shown == 10) exit }'""",
        path,
    )


def awk_first_field(path: Path) -> Argv:
    return _shell(
        r"""gawk '{ n[$1]++ } END { for (w in n) print n[w] "\t" w }' "$1" | sort -rn | head""",
        path,
    )


def ripgrep(path: Path, *options: str) -> Argv:
    """The search alone: what it finds is not counted, and not printed."""
    return _shell(f'rg {shlex.join(options)} "$1" >/dev/null', path)


def zcat(path: Path) -> Argv:
    return _shell('zcat "$1" >/dev/null', path)


def cat(folder: Path) -> Argv:
    return _shell('cd "$1" && cat -- * >/dev/null', folder)


def polars(path: Path, other_spaces: str, stray_bytes: bool) -> Argv:
    lines = 'pl.scan_lines(sys.argv[1], name="w", glob=False)'
    if stray_bytes:  # The faster reader refuses them.
        lines = r"""pl.scan_csv(sys.argv[1], has_header=False, schema={"w": pl.String},
            separator="\0", quote_char=None, encoding="utf8-lossy", glob=False)"""
    text = 'pl.col("w")'
    for space in other_spaces:
        text += f'.str.replace_all({space!r}, " ", literal=True)'
    code = f"""
import polars as pl
tokens = {lines}.select({text}.str.split(" "))
counts = tokens.explode("w").group_by("w").len().filter(pl.col("w") != "")
best = counts.top_k(10, by="len").sort("len", descending=True).select("len", "w")
rows = best.collect(engine="streaming").rows()
{_PRINT}"""
    return _python(code, path)


_DUCKDB_READERS = {
    ".txt": "read_csv($1, columns = {'text': 'VARCHAR'}, delim = '', quote = '', escape = '',"
    " header = false, auto_detect = false, strict_mode = false, ignore_errors = true)",
    ".jsonl": "read_ndjson($1, columns = {'text': 'VARCHAR'})",
    ".parquet": "read_parquet($1)",
}


def duckdb(path: Path, other_spaces: str = "") -> Argv:
    text = "text"
    for space in other_spaces:
        text = f"replace({text}, chr({ord(space)}), ' ')"
    tokens = f"SELECT unnest(string_split({text}, ' ')) w FROM {_DUCKDB_READERS[path.suffix]}"
    code = f"""
import duckdb
duckdb.execute("SET enable_progress_bar = false")
rows = duckdb.execute(sys.argv[1], sys.argv[2:]).fetchall()
{_PRINT}"""
    query = f"SELECT count(*) c, w FROM ({tokens}) GROUP BY w HAVING w <> '' {_RANKED} LIMIT 10"
    return _python(code, query, path)


_CLICKHOUSE_TOKENS = {
    "space": "arrayJoin(splitByWhitespace(line)) w FROM {lines}",
    "first-field": "substringIndex(line, ' ', 1) w FROM {lines}",
    "lines": "line w FROM {lines} WHERE w != ''",
}


def clickhouse(path: Path, cut: str = "space", output: Path | None = None) -> Argv:
    """The top ten or, with `output`, the whole table in that file."""
    tokens = _CLICKHOUSE_TOKENS[cut].format(lines="file({input:String}, LineAsString)")
    query = f"SELECT count() c, {tokens} GROUP BY w {_RANKED}"
    if output:
        query = f"INSERT INTO FUNCTION file({{output:String}}, TSVRaw) {query}"
    else:
        query += " LIMIT 10"
    query += " SETTINGS input_format_parallel_parsing = 0"  # Lines are too cheap to hand out.
    code = """
import chdb
params = {"input": sys.argv[2], "output": sys.argv[3]}
sys.stdout.buffer.write(chdb.query(sys.argv[1], "TSVRaw", params=params).bytes())"""
    return _python(code, query, path, output or "")
