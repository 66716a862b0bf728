"""A summary is what DuckDB and plain Python say, however the work is divided."""

import json
from collections import defaultdict
from decimal import ROUND_HALF_EVEN, Context, Decimal, localcontext
from fractions import Fraction
from itertools import groupby, product
from math import ceil
from random import Random

import duckdb
import oracle
import pytest
from routes import KERNELS, both_paths, ignoring_warnings, on_routes

import fastwc
from fastwc.counting import pipeline
from fastwc.counting.native import partitions, ranges

pytestmark = ignoring_warnings

WIDE = Context(prec=100, rounding=ROUND_HALF_EVEN)
VALUES = ["", "a", "a\0", "a\1", "a\1\2", "\2", "A", "ab", "É", "é", "a\tb\\", "x\ny", "elm" * 99]
WORDS = ["The", "the", "elm,", "Élan", "élan", "oak-7", "ΟΔΟΣ", "a", "\n", "42", "won’t", "_"]
RULES = [
    {},
    {"lower": True},
    {"tokens": "words", "lower": True, "stop_words": ["the", "élan"]},
    {"tokens": "graphemes", "min_length": 1},
    {"tokens": "lines", "replace": [(r"\d+", "")], "lower": True},
    {"tokens": "words", "replace": [("(?i)e", "É")], "min_length": 3},
    {"ngram": 2},
    {"tokens": "words", "lower": True, "stop_words": ["a"], "ngram": 3},
    {"pattern": r"[a-z]+", "grep": ["elm"]},
    {"pattern": r"(\w)(\w)", "group": "2,1", "ngram": 2, "exclude_lines": ["42"]},
    {"field": "2", "lower": True},
]


def any_number(random):
    whole = random.choice(["0", "7", "010", "9007199254740993", "99999999999999999"])
    end = random.choice(["", "", ".1", ".0000000000000000005", ".0000000000000000015", "e-20"])
    return random.choice(["-", "", " ", *[random.choice(["", "-", "+"]) + whole + end] * 9])


def any_records(random, count):
    def maybe(make):
        return random.choice([None, [], [make(), make()], *[make() for _ in range(6)]])

    values = random.choice([VALUES, [text for text in VALUES if text.isprintable()]])

    def value():
        return random.choice(values)

    def text():
        return " ".join(random.choices(WORDS, k=random.randint(0, 8)))

    makers = dict.fromkeys("tughd", value) | {"text": text, "n": lambda: any_number(random)}
    whole = {name: make() for name, make in makers.items()}
    return [whole, *({name: maybe(make) for name, make in makers.items()} for _ in range(count))]


def as_lines(records):
    return "".join(json.dumps(record) + "\n" for record in records)


def listed(value):
    return value if isinstance(value, list) else [] if value is None else [value]


def amount(text):
    return Decimal(text if text.strip(" -") else 0).quantize(Decimal("1e-18"))


def statistics(numbers):
    if not numbers:
        return dict.fromkeys(["min", "mean", "p50", "p95", "p99", "max"])
    ranks = {f"p{p}": numbers[ceil(Fraction(p * len(numbers), 100)) - 1] for p in (50, 95, 99)}
    mean = (sum(numbers) / len(numbers)).quantize(Decimal("1e-18"))
    return {"min": numbers[0], "mean": mean, **ranks, "max": numbers[-1]}


def expected(records, tokens_of, by=(), k=None, min_count=1, sort=None, **measures):
    rows = defaultdict(list)
    for record in records:
        groups = product(*(listed(record[name]) or [None] for name in by))
        for key in product(groups, tokens_of(record)):
            rows[key].append(record)

    def figures(seen):
        found = {"count": len(seen)}
        if name := measures.get("sum"):
            found["sum"] = sum(amount(text) for record in seen for text in listed(record[name]))
        if name := measures.get("stats"):
            texts = (text for record in seen for text in listed(record[name]))
            found |= statistics(sorted(amount(text) for text in texts if text.strip(" -")))
        if name := measures.get("distinct"):
            found["distinct"] = len({text for record in seen for text in listed(record[name])})
        return found

    def order(row):
        groups, tokens, found = row
        figure = found.get("sum", found.get("distinct", found["count"]))
        rank = {None: -figure, "count": -found["count"], "rare": figure, "token": 0}.get(sort)
        if sort == "p95":
            rank = (found[sort] is None, -(found[sort] or 0))
        by_value = [(not t.isdigit(), int(t) if t.isdigit() else 0, t.encode()) for t in tokens]
        tie = by_value if sort == "token" else [*map(str.encode, tokens)]
        return [(g is None, (g or "").encode()) for g in groups], rank, tie

    with localcontext(WIDE):
        kept = [(*key, figures(seen)) for key, seen in rows.items() if len(seen) >= min_count]
        kept.sort(key=order)
    firsts = [row for _, group in groupby(kept, lambda row: row[0]) for row in [*group][:k]]
    return [(*groups, *tokens, *found.values()) for groups, tokens, found in firsts]


def any_question(random):
    question = {
        "by": random.choice([[], ["g"], ["h", "g"]]),
        "sum": random.choice([None, "n"]),
        "distinct": random.choice([None, "d"]),
        "sort": random.choice([None, "count", "token", "rare", "p95"]),
        "stats": random.choice([None, "n"]),
        "k": random.choice([None, None, 0, 1, 2, 5000]),
        "min_count": random.choice([1, 1, 2]),
    }
    question["stats"] = "n" if question["sort"] == "p95" else question["stats"]
    is_plain = not any(question[name] for name in ("by", "sum", "stats", "distinct"))
    return question | {"sort": "rare"} if is_plain else question


def any_route(random):
    return random.choice([{}, {"chunk_size": random.randint(200, 4000), "reduces": 3}])


@pytest.mark.parametrize("seed", range(40))
def test_fields_give_what_python_does(count_small, write, seed):
    random = Random(seed)
    records, question = any_records(random, 40), any_question(random)
    names = random.choice([["t"], ["u", "t"]])
    rule = random.choice([{}, {}, {"lower": True}, {"replace": [("a", "")], "stop_words": ["b"]}])

    def refined(value):
        text = value.replace("a", "") if "replace" in rule else value
        if "replace" in rule and (text == "b" or (value and not text)):
            return []
        return [text.lower() if "lower" in rule else text]

    def tokens_of(record):
        columns = [[t for value in listed(record[name]) for t in refined(value)] for name in names]
        return product(*columns)

    path, rows = write(as_lines(records)), expected(records, tokens_of, **question)
    for kernel in KERNELS:
        options = {"kernel": kernel, **question, **rule, **any_route(random)}
        assert list(count_small(path, field=",".join(names), **options)) == rows, options


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize("rule", RULES, ids=str)
def test_a_records_tokens_are_those_of_its_text_alone(count_small, write, rule, seed):
    random = Random(f"{rule}{seed}")
    records, question = any_records(random, 25), any_question(random)

    def tokens_of(record):
        text = "".join(line + "\n" for line in listed(record["text"]))
        return [(token,) for token, n in oracle.count(text.encode(), **rule) for _ in range(n)]

    path, rows = write(as_lines(records)), expected(records, tokens_of, **question)
    for kernel in KERNELS:
        options = {"kernel": kernel, **question, **rule, **any_route(random)}
        options["ngram_within"] = "line"  # That is how the oracle takes a plain text.
        assert list(count_small(path, column="text", **options)) == rows, options


@both_paths
@pytest.mark.parametrize("rule", RULES, ids=str)
def test_each_file_is_counted_as_if_alone(count_small, write, rule, kernel):
    random = Random(str(rule))
    texts = [" ".join(random.choices(WORDS, k=length)) for length in (90, 0, 3, 4, 60)]
    paths = [write(text) for text in texts]
    counted = [oracle.count(text.encode(), **rule) for text in texts]
    rows = [(str(path), *row) for path, pairs in zip(paths, counted, strict=True) for row in pairs]
    for route in ({}, {"chunk_size": 50}):
        assert count_small(paths[::-1], by_file=True, kernel=kernel, **rule, **route) == rows


def test_every_chunk_size_gives_the_same(count_small, write):
    text = 'g,t,n,d\nx,"a\nb",1.5,p\n,c,-,q\nx,"a\nb",-4,q\nx,c,1e1,q\n'
    rows = [("", "c", 1, 0, 1), ("x", "c", 1, 10, 1), ("x", "a\nb", 2, Decimal("-2.5"), 2)]
    path, question = write(text, "a.csv"), {"field": "t", "by": "g", "sum": "n", "distinct": "d"}
    for size in range(1, len(text) + 1):
        kernel = KERNELS[size % len(KERNELS)]
        assert count_small(path, chunk_size=size, kernel=kernel, **question) == rows, size


@pytest.fixture(scope="module")
def orders(tmp_path_factory):
    random, path = Random(0), tmp_path_factory.mktemp("orders") / "orders.csv"
    lines = (
        f"s{int(random.paretovariate(0.2)) % 9000},item-{random.randrange(20_000)},"
        f"{random.randint(-5000, 99_999) / 100},c{random.randrange(50)}\n"
        for _ in range(50_000)
    )
    path.write_text("shop,item,price,client\n" + "".join(lines))
    return path


def by_duckdb(path, k):
    return duckdb.sql(
        f"""SELECT shop, item, count(*), sum(price::DECIMAL(38, 18)) s, count(DISTINCT client)
        FROM read_csv('{path}', all_varchar = true) GROUP BY shop, item
        QUALIFY row_number() OVER (PARTITION BY shop ORDER BY s DESC, item) <= {k}
        ORDER BY shop, s DESC, item"""
    ).fetchall()


ORDERS = {"field": "item", "by": "shop", "sum": "price", "distinct": "client"}


@on_routes("direct", "pool-reducers")
@pytest.mark.parametrize("k", [2, 3000])
@pytest.mark.sweep
def test_groups_that_reach_over_ranges_are_what_duckdb_says(orders, route, k):
    route = route and route | {"chunk_size": 200_000}
    assert fastwc.top(orders, k, **ORDERS, **route) == by_duckdb(orders, k)


def test_totals_and_ranges_that_outgrow_their_memory_are_split(orders, monkeypatch):
    make_plan, cache, ways = pipeline.make_plan, partitions._cache, []

    def tight_plan(*arguments):
        plan = make_plan(*arguments)
        division = plan.division._replace(partitions=2, reduces=2, sorts=3)
        return plan._replace(task_memory=400_000, division=division)

    def noting_cache(spec, count, *arguments, **options):
        ways.append((len(spec.measures), count))
        return cache(spec, count, *arguments, **options)

    monkeypatch.setattr(pipeline, "make_plan", tight_plan)
    monkeypatch.setattr(partitions, "_cache", noting_cache)
    monkeypatch.setattr(ranges, "RANGE_BYTES", 1 << 16)
    assert fastwc.top(orders, 4000, **ORDERS) == by_duckdb(orders, 4000)
    assert {(1, 64), (2, 64)} <= set(ways)


@both_paths
def test_a_checkpoint_changes_nothing(write, tmp_path, kernel):
    records = any_records(Random(1), 40)
    question = {"by": ["g"], "sum": "n", "stats": "n", "distinct": "d", "k": 2}
    run = {"checkpoint": tmp_path / "job", "chunk_size": 3000, "kernel": kernel}
    rows = expected(records, lambda record: product(listed(record["t"])), **question)
    assert fastwc.count(write(as_lines(records)), field="t", **question, **run) == rows
