"""Keys that are equal in Python meet, and those that could not be made to are refused."""

import os
import subprocess
import sys
from collections import Counter, namedtuple
from dataclasses import dataclass, field
from datetime import UTC, date, datetime, time, timedelta, timezone
from decimal import Decimal
from enum import Enum, IntEnum, StrEnum
from fractions import Fraction
from ipaddress import ip_address
from operator import add
from pathlib import PurePosixPath
from uuid import UUID

import numpy as np
import pandas as pd
import pytest

import fastwc
from fastwc import flow

EAST = timezone(timedelta(hours=2))
Span = namedtuple("Span", "start end")


@dataclass(frozen=True)
class Place:
    name: str
    floor: float
    note: str = field(default="", compare=False)


class Colour(Enum):
    RED = "r"


class Size(IntEnum):
    ONE = 1


class Tree(StrEnum):
    ELM = "elm"


class Caseless(str):
    def __eq__(self, other):
        return self.lower() == other.lower()

    def __hash__(self):
        return hash(self.lower())


@dataclass(frozen=True)
class Rounded:
    value: float

    def __eq__(self, other):
        return round(self.value) == round(other.value)


@dataclass
class Mutable:
    value: int


class Bare:
    pass


EQUALS = [
    [1, 1.0, True, Decimal(1), Fraction(1), 1 + 0j, Size.ONE, np.int32(1), np.float64(1)],
    [0, -0.0, False],
    [0.5, Fraction(1, 2), Decimal("0.50")],
    [2**80, float(2**80)],
    ["elm", Tree.ELM, np.str_("elm")],
    *(["x" * size, "山".join(["x" * size, ""])[:size]] for size in range(20)),
    ["\udcff山"] * 2,
    [b"elm", np.bytes_(b"elm")],
    [None] * 2,
    [(1, ("a", None)), Span(1.0, ("a", None))],
    [frozenset("abcdef"), frozenset("fedcba")],
    [Place("hall", 2, "one"), Place("hall", 2.0, "another")],
    [Colour.RED] * 2,
    [date(2024, 2, 29)] * 2,
    [datetime(2024, 1, 1, 23, tzinfo=UTC), datetime(2024, 1, 2, 1, tzinfo=EAST)],
    [time(10, tzinfo=UTC), time(12, tzinfo=EAST)],
    [timedelta(days=1), timedelta(hours=24)],
    [UUID(int=77)] * 2,
    [PurePosixPath("a//b"), PurePosixPath("a/b")],
    [ip_address("127.0.0.1")] * 2,
    [ip_address("::1"), ip_address("0::1")],
]


def test_equal_keys_meet(on):
    keys = [key for equals in EQUALS for key in equals]
    counted = flow.items(keys[::2] + keys[1::2], 2).map(lambda key: (key, 1)).reduce_by_key(add)
    found = counted.collect(reduces=5, **on)
    assert len(found) == len(EQUALS)
    assert dict(found) == Counter(keys)


def test_keys_of_pandas_and_bson_meet_their_equals():
    pandas, bson = pytest.importorskip("pandas"), pytest.importorskip("bson")
    keys = [pandas.Timestamp("2024-01-02 03:04"), datetime(2024, 1, 2, 3, 4)]
    keys += [bson.ObjectId("ab" * 12), bson.ObjectId("ab" * 12), bson.Int64(5), 5]
    assert flow.items(keys).distinct().count(reduces=7, workers=0) == 3


def test_a_key_has_the_same_partition_in_every_process():
    script = """
import datetime
from fastwc import flow

keys = [(str(n), None, frozenset([str(n), b"x"]), datetime.date(2000, 1, n)) for n in range(1, 30)]
numbers = flow.items(keys).distinct().map_partitions(lambda keys: [sorted(k[0] for k in keys)])
print(numbers.collect(reduces=3, workers=0))
"""
    first, second = (
        subprocess.check_output([sys.executable, "-c", script], env={**os.environ, **seed})
        for seed in ({"PYTHONHASHSEED": "1"}, {"PYTHONHASHSEED": "2"})
    )
    assert first == second
    assert b"[]" not in first


@pytest.mark.parametrize(
    "make_key", [int, str, lambda n: (n, 0), lambda n: n << 32, "{:030}".format]
)
def test_keys_are_spread_evenly(make_key):
    keys = flow.items(range(4000)).map(make_key).distinct()
    sizes = keys.map_partitions(lambda items: [len(list(items))]).collect(reduces=4, workers=0)
    assert all(850 < size < 1150 for size in sizes)


@pytest.mark.parametrize(
    ("key", "kind"),
    [
        ([1], "list"),
        ({"a": 1}, "dict"),
        ((1, {2}), "set"),
        (float("nan"), "float"),
        (Caseless("Elm"), "Caseless"),
        (Rounded(1.2), "Rounded"),
        (Mutable(1), "Mutable"),
        (Bare(), "Bare"),
        (np.zeros(2), "ndarray"),
    ],
)
def test_a_key_that_cannot_be_partitioned_is_named_by_type(key, kind):
    with pytest.raises(fastwc.FastwcError, match=f"group_by_key at .* partition by the {kind} "):
        flow.items([(key, 1)]).group_by_key().collect(workers=0)


@pytest.mark.parametrize(
    ("keys", "kind"),
    [
        ([1, "elm"], "str"),
        ([(1, 2), (1, None)], "NoneType"),
        ([{"a": 1}, {"b": 2}], "dict"),
        ([2.0, float("nan"), 1.0], "nan"),
        (np.array([2, "nan", 1], "float32"), "float32 nan"),
        ([Decimal(2), Decimal("nan")], "Decimal NaN"),
        (np.array(["2020", "NaT", "2010"], "datetime64[Y]"), "datetime64 NaT"),
        ([(frozenset("a"), 1), (frozenset("b"), 2)], "frozenset"),
    ],
)
def test_keys_that_cannot_be_ordered_are_named_by_type(keys, kind):
    with pytest.raises(fastwc.FastwcError, match=f"sort at .* cannot order the keys: .*{kind}"):
        flow.items(keys, 2).sort().collect(reduces=2, workers=0)
    with pytest.raises(fastwc.FastwcError, match=f"top at .* cannot order the keys: .*{kind}"):
        flow.items(keys, 2).top(1, workers=0)


def test_a_pandas_timedelta_meets_the_plain_one():
    spans = [pd.Timedelta(seconds=1), timedelta(seconds=1), pd.Timedelta(nanoseconds=10**9 + 1)]
    assert flow.items(spans, 3).distinct().count(reduces=7, workers=0) == 2
