"""Groups, sums, distinct values and orders, case by case."""

import json
import re
import sys
from decimal import Decimal

import pyarrow as pa
import pytest
from pyarrow import parquet
from routes import both_paths

import fastwc
from fastwc.errors import InputError, UsageError

MOST = "9" * 20 + "." + "9" * 18


@both_paths
@pytest.mark.parametrize(
    ("text", "lines"),
    [
        ("/a 010\n/a 08\n/a +5\n/a 1e3\n/b -\n", "/a\t4\t1023\n/b\t1\t0\n"),
        ("/a 0.1\n" * 10, "/a\t10\t1\n"),
        ("/a 9007199254740993\n/a 2\n", "/a\t2\t9007199254740995\n"),
        (
            "/a 15e-19\n/b 25e-19\n/c -1e-999999999\n/d\n",
            f"/a\t1\t0.{2:018}\n/b\t1\t0.{2:018}\n/c\t1\t0\n/d\t1\t0\n",
        ),
        (f"/a {MOST}\n" * 5 + f"/a -{MOST}\n" * 6, f"/a\t11\t-{MOST}\n"),
        ("/a 1e19\n/b -.50\n", f"/a\t1\t1{0:019}\n/b\t1\t-0.5\n"),
    ],
    ids=["forms", "tenths", "past-floats", "rounding", "past-128-bits-on-the-way", "zeros"],
)
def test_a_sum_is_exact(run, text, lines, kernel):
    ended = run("top", "--field", 1, "--sum", 2, "--kernel", kernel, stdin=text)
    assert ended.output().decode() == lines


@both_paths
@pytest.mark.parametrize("value", ["250ms", "$5", "n.a.", "--", "1e20", "1e999999999"])
def test_what_is_no_number_is_invalid(write, value, kernel):
    path = write(f"a 1\nb {value}\na 2\n")
    with pytest.raises(InputError, match=f"line 2: sum='2': '{re.escape(value)}' .*skip_invalid="):
        fastwc.count(path, field=1, sum=2, kernel=kernel)
    with pytest.warns(fastwc.FastwcWarning, match="1 skipped"):
        assert fastwc.count(path, field=1, sum=2, kernel=kernel, skip_invalid=True) == [("a", 2, 3)]


@both_paths
@pytest.mark.parametrize("terms", [[MOST, "1e-18"], [f"-{MOST}"] * 4])
def test_a_total_past_38_digits_is_refused(terms, kernel):
    with pytest.raises(InputError, match="a total of sum= has over 20 digits"):
        fastwc.count_texts([f"a {term}" for term in terms], field=1, sum=2, kernel=kernel)


@both_paths
def test_a_binary_float_counts_as_its_shortest_text(tmp_path, kernel):
    prices = pa.array([0.1, 0.2, None], pa.float32())
    parquet.write_table(pa.table({"t": ["a"] * 3, "n": prices}), path := tmp_path / "a.parquet")
    assert fastwc.count(path, field="t", sum="n", kernel=kernel) == [("a", 3, Decimal("0.3"))]


@pytest.mark.parametrize(
    ("name", "text", "lines"),
    [
        ("a.csv", "a,b\nx,y\n", b"x\ty\t1\n"),
        ("a.csv", "B;c;A\ny;0;x\n", b"x\ty\t1\n"),
        ("a.csv", 'a,b,"a,b"\nx,y,z\n', b"1\tz\n"),
        ("a.csv", '"a,b"\nz\n', b"1\tz\n"),
        ("a.jsonl", '{"a": "x", "b": "y"}\n{"a": "x"}\n', b"x\ty\t1\n"),
        ("a.jsonl", '{"a,b": "z"}\n', b"1\tz\n"),
    ],
)
def test_a_column_of_that_very_name_wins_over_commas(run, write, name, text, lines):
    options = ["--field", "a,b", "--records", name[2:]]
    assert run("count", write("", f"empty-{name}"), write(text, name), *options).output() == lines
    assert run("count", *options, stdin=text).output() == lines
    result = fastwc.count_texts(text.splitlines(), field="a,b", records=name[2:])
    assert isinstance(result, fastwc.Summary) == lines.startswith(b"x")


@both_paths
def test_a_value_that_is_replaced_stays_with_its_record(kernel):
    values = ["a1", "7", "", "B\\n2", "\\r"]
    lines = [f'{{"t": "{value}", "g": {n}}}' for n, value in enumerate(values)]
    rule = {"field": "t", "replace": (r"[\d\r]", ""), "lower": True}
    summary = fastwc.count_texts(lines, by="g", kernel=kernel, **rule)
    assert summary == [("0", "a", 1), ("2", "", 1), ("3", "b\n", 1)]


def test_slices_of_numbered_fields_are_columns_of_plain_lines(write):
    folder = write("elm oak\n", "logs/_a.log").parent
    assert fastwc.count(folder, field="1[:2],2") == [("el", "oak", 1)]


def test_several_names_of_a_table(tmp_path):
    parquet.write_table(pa.table({"a": [1], "b": [2], "a,c": [3]}), path := tmp_path / "a.parquet")
    assert (
        fastwc.count(path, field="b,a") == fastwc.count(path, field=["b", "a"]) == [("2", "1", 1)]
    )
    assert fastwc.count(path, field="a,c") == {"3": 1}


@pytest.mark.parametrize("option", ["by", "sum", "distinct"])
def test_a_column_that_no_record_has_is_an_error(write, option):
    with pytest.raises(InputError, match="no record has the column 'c'; the first has a, b"):
        fastwc.count(write("a,b\n1,2\n", "a.csv"), field="a", **{option: "c"})


@both_paths
def test_the_whole_line_is_the_text_if_none_is_named(kernel):
    summary = fastwc.count_texts(["x a,a", "y b"], by=1, pattern="[ab]", kernel=kernel)
    assert summary == [("x", "a", 2), ("y", "b", 1)]


@both_paths
def test_saved_counts_can_be_sorted_but_have_no_groups(write, tmp_path, kernel):
    fastwc.count_texts(["Oak oak ash"], lower=True).save(saved := tmp_path / "a.arrow")
    assert fastwc.count(saved, sort="token", kernel=kernel) == [("ash", 1), ("oak", 2)]
    assert fastwc.top([saved, write("ASH ash")], 1, sort="rare", kernel=kernel) == [("oak", 2)]
    with pytest.raises(UsageError, match=r"holds counts.* by_file="):
        fastwc.count(saved, by_file=True, kernel=kernel)


def test_a_light_partition_can_hold_the_greatest_sum(write):
    path = write("".join(f"t{n} 1\n" * 40 for n in range(4000)) + "rare 99\n")
    assert fastwc.top(path, 1, field=1, sum=2, reduces=200) == [("rare", 1, 99)]


def test_the_default_order_gives_counts():
    assert isinstance(fastwc.count_texts(["a"], sort="count", by=None), fastwc.Counts)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"sort": "rar"}, "did you mean rare"),
        ({"sum": ["a", 1.5]}, "sum must be a column's name"),
        ({"by": True}, "by must be"),
        ({"by_file": True}, "by_file applies to files"),
        ({"field": ["a", "b"], "column": "c"}, "column= and several names"),
    ],
)
def test_wrong_options_are_refused_by_name(options, message):
    with pytest.raises(UsageError, match=message):
        fastwc.count_texts(["a"], **options)


def test_only_top_and_count_give_summaries(run):
    assert "stats has no option --sum" in run("stats", "--sum", 1).failure(2)
    assert "not --sum" in run("top", "--sum", 1, "--format", "vocab").failure(2)


def test_the_python_kernel_needs_no_native_code(run):
    script = (
        "import sys, fastwc.cli\n"
        "fastwc.cli.main('top --field a,b --by b --sum a --distinct a --kernel python'.split())\n"
        "print([name for name in sys.modules if name.startswith(('numpy', '_fastwc.'))])"
    )
    ended = run("-c", script, command=[sys.executable], stdin='{"a": 1, "b": "x"}\n')
    assert ended.output() == b"x\t1\tx\t1\t1\t1\n[]\n"


@pytest.mark.parametrize("keys", [3, 5000])
def test_short_keys_add_up_beside_long_and_absent_ones(write, keys):
    names = ["", "x" * 31, "x" * 32, "x" * 30 + "y", *(f"k{n}" for n in range(keys))]
    rows = [(names[n * 7 % len(names)] if n % 11 else None, n % 13 - 4) for n in range(20_000)]
    path = write("".join(json.dumps({"k": key, "n": n}) + "\n" for key, n in rows))
    expected = {}
    for key, n in rows:
        count, total = expected.get(key, (0, 0))
        expected[key] = count + 1, total + n
    del expected[None]
    assert {row[0]: row[1:] for row in fastwc.count(path, field="k", sum="n")} == expected
