"""Each kind of count, beside the fastest of ClickHouse, DuckDB and Polars.

A job names the peers that come close in it. On generated input, which is ASCII, their figures must
equal ours. On real text ClickHouse cuts and folds ASCII only, which is less work.
"""

import contests
from contests import Job

_LINES, _JSON = "file('{}', LineAsString)", "file('{}', JSONEachRow)"
_CSV, _PARQUET = "file('{}', CSVWithNames)", "file('{}', Parquet)"
_SPACE, _TEXT = "splitByWhitespace(line)", "splitByWhitespace(text)"
_WORDS = "splitByNonAlpha(lower(line))"
_THINGS = "king house land son sons children men tribe city people word hand name God priests"
_THINGS += " princes elders host gate cities"
_OWNERS = "Israel Judah Egypt David Babylon God Moab Aaron Benjamin Jacob"
_PHRASES = [f"{thing} of {owner}" for thing in _THINGS.split() for owner in _OWNERS.split()]


def _top(key, source=_LINES, where="1", figure="count()", k=10):
    rows = f"SELECT {key} w, {figure} c FROM {source} WHERE {where} GROUP BY w"
    return f"{rows} ORDER BY c DESC LIMIT {k}"


def _each(tokens, source=_LINES, **parts):
    return _top(f"arrayJoin({tokens})", source, **parts)


def _table(tokens):
    return (
        f"INSERT INTO FUNCTION file('theirs.tsv', TSVRaw) SELECT count() c, arrayJoin({tokens}) w "
        f"FROM {_LINES} GROUP BY w ORDER BY c DESC, w SETTINGS engine_file_truncate_on_insert=1"
    )


def _grams(tokens, n):
    padded = f"if(length({tokens}) < {n}, arrayWithConstant({n}, ''), {tokens})"
    return f"arrayMap(p -> arrayStringConcat(p, ' '), arrayShingles({padded}, {n}))"


def _field(n):
    return f"splitByChar(' ', line, {n})[{n}]"


def _duckdb(key, **parts):
    return {"DuckDB": _top(key, "'{}'", **parts)}


def _polars(scan, key, figure="len()"):
    grouped = f"pl.{scan}.group_by('{key}').agg(c=pl.{figure})"
    return {"Polars": f"{grouped}.sort('c', descending=True).head(10)"}


def _job(corpus, arguments, clickhouse, compared=None, others=None):
    command = arguments if "{}" in arguments else f"fastwc {arguments} {{}}"
    peers = ({"ClickHouse": clickhouse} if clickhouse else {}) | (others or {})
    return Job(corpus, command, peers, () if compared is None else (compared,))


_TEXTS = ("prose", "dict", "multi", "source")
_LOWER_WORDS, _TO_FILE = "--tokens words --lower", "-o ours.tsv"
TOP = {
    **{f"top-{text}": _job(f"{text}.txt", "top10", _each(_SPACE)) for text in _TEXTS},
    "top1000": _job("source.txt", "top1000", _each(_SPACE, k=1000)),
    "lower": _job("source.txt", "top10 --lower", _each("splitByWhitespace(lower(line))")),
    **{
        f"words-{text}": _job(f"{text}.txt", f"top100 {_LOWER_WORDS}", _each(_WORDS, k=100))
        for text in ("prose", "source", "multi")
    },
    "bigrams": _job("source.txt", "top10 --ngram 2", _each(_grams(_SPACE, 2))),
    "redirect": _job("source.txt", "fastwc top10 <{}", _each(_SPACE)),
    "pipe": _job("source.txt", "cat {} | fastwc top10", _each(_SPACE)),
    "flat": _job("ids.txt", "top10", _top("line"), 0),
}
COUNT = {
    **{
        f"count-{text}": _job(f"{text}.txt", f"count {_TO_FILE}", _table(_SPACE)) for text in _TEXTS
    },
    "count-words": _job("source.txt", f"count {_LOWER_WORDS} {_TO_FILE}", _table(_WORDS)),
}
REGEX = {
    "grep": _job(
        "web.log",
        """top10 --grep '" (404|500) ' --field 1""",
        _top(_field(1), where="""multiSearchAny(line, ['" 404 ', '" 500 '])"""),
        0,
    ),
    "grep-any-case": _job(
        "auth.log",
        "top10 --grep '(?i)failed|invalid' --field 6",
        _top(_field(6), where="multiSearchAnyCaseInsensitive(line, ['failed', 'invalid'])"),
        0,
    ),
    "grep-200": _job(
        "prose.txt",
        f"top10 --grep '{'|'.join(_PHRASES)}'",
        _each(_SPACE, where=f"multiMatchAny(line, {_PHRASES})"),
        0,
    ),
    "addresses": _job(
        "auth.log",
        r"top10 --pattern '\d+\.\d+\.\d+\.\d+'",
        _each(r"extractAll(line, '\\d+\\.\\d+\\.\\d+\\.\\d+')"),
        0,
    ),
    "group": _job(
        "auth.log",
        r"top10 --pattern 'user (\S+) from' --group 1",
        _each(r"extractAll(line, 'user (\\S+) from')"),
        0,
    ),
    "shapes": _job(
        "auth.log",
        r"top10 --field 6- --replace '\d+' N",
        _top(r"replaceRegexpAll(substring(line, position(line, ']: ') + 3), '\\d+', 'N')"),
        0,
    ),
    "word-pattern": _job(
        "prose.txt", r"top10 --pattern '\w\w+'", _each(r"extractAll(line, '\\w\\w+')"), 0
    ),
}
RECORDS = {
    "field": _job("web.log", "top10 --field 7", _top(_field(7)), 0),
    "by": _job(
        "web.log",
        "top3 --field 7 --by 9",
        f"SELECT {_field(9)} g, {_field(7)} w, count() c FROM {_LINES} "
        "GROUP BY g, w ORDER BY g, c DESC LIMIT 3 BY g",
        2,
    ),
    "distinct": _job(
        "web.log",
        "top10 --field 7 --distinct 1",
        _top(_field(7), figure=f"uniqExact({_field(1)})"),
        2,
    ),
    "access": _job(
        "web.log",
        "top10 --field path --where status=404",
        _top("splitByChar(' ', line, 9)[7]", where=f"{_field(9)} = '404'"),
        0,
    ),
    "parse": _job(
        "auth.log",
        r"top10 --parse 'for (?P<user>\S+) from (?P<ip>\S+)' --field user",
        _top(r"extract(line, 'for (\\S+) from \\S+')", where="w != ''"),
        0,
    ),
    "logfmt": _job(
        "events.logfmt",
        "top10 --field msg --where 'level != info'",
        _top("extract(line, 'msg=(.*)')", where="extract(line, 'level=([a-z]+)') != 'info'"),
        0,
    ),
    "json-where": _job(
        "events.jsonl",
        "top10 --field client --where 'req.status >= 400'",
        _top("client", _JSON, "req.status >= 400"),
        0,
        _duckdb("client", where="req.status >= 400"),
    ),
    "json-match": _job(
        "events.jsonl",
        "top10 --field client --where 'req.path ~ ^/api/'",
        _top("client", _JSON, "match(req.path, '^/api/')"),
        0,
        _duckdb("client", where="regexp_matches(req.path, '^/api/')"),
    ),
    "csv-sum": _job(
        "events.csv",
        "top10 --field path --sum bytes",
        _top("path", _CSV, figure="sum(bytes)"),
        2,
        _duckdb("path", figure="sum(bytes)")
        | _polars("scan_csv('{}')", "path", "col('bytes').sum()"),
    ),
    # The peers add these in floating point, so their sums are not compared.
    "stations": _job(
        "stations.csv",
        "top10 --field station --sum temp",
        None,
        others=_duckdb("station", figure="sum(temp)")
        | _polars("scan_csv('{}', separator=';')", "station", "col('temp').sum()"),
    ),
}
SHIPPED = {
    "jsonl": _job("corpus.jsonl", "top10", _each(_TEXT, _JSON)),
    **{
        f"jsonl-{n}-grams": _job(
            "corpus.jsonl", f"top10 --ngram {n}", _each(_grams(_TEXT, n), _JSON)
        )
        for n in (3, 10)
    },
    "gzip": _job("web.log.gz", "top10 --field 7", _top(_field(7)), 0),
    "gzip-shards": _job("shards", "top10", _each(_TEXT, "file('{}/*.gz', JSONEachRow)")),
    "zstd": _job("corpus.jsonl.zst", "top10", _each(_TEXT, _JSON)),
    "xz": _job("dump.txt.xz", "top10", _each(_SPACE)),
    "bzip2": _job("dump.txt.bz2", "top10", None, others={"lbzip2": "lbzip2 -dc {} >/dev/null"}),
    "parquet-text": _job("corpus.parquet", "top10", _each(_TEXT, _PARQUET)),
    "parquet-field": _job(
        "events.parquet",
        "top10 --field client",
        _top("client", _PARQUET),
        0,
        _duckdb("client") | _polars("scan_parquet('{}')", "client"),
    ),
    "parquet-sum": _job(
        "events.parquet",
        "top10 --field path --sum ms --where 'status >= 400'",
        _top("path", _PARQUET, "status >= 400", "sum(ms)"),
        others=_duckdb("path", where="status >= 400", figure="sum(ms)"),
    ),
}

if __name__ == "__main__":
    contests.main(__doc__, TOP | COUNT | REGEX | RECORDS | SHIPPED)
