"""Selectors, slices and `--where`, whatever the format."""

import json
import sys

import pytest
from routes import both_paths, ignoring_warnings, on_routes

import fastwc
from fastwc.counting.backend import read_spec
from fastwc.errors import UsageError
from fastwc.inputs.context import ReadContext
from fastwc.inputs.discover.names import resolve
from fastwc.inputs.read import reader
from fastwc.inputs.read.chunks import FileRange
from fastwc.inputs.records.values.types import Number
from fastwc.options.request import parse
from fastwc.tokens import selectors

VALUES = {
    "a": "404",
    "b": '"404"',
    "c": "4.040e2",
    "d": '"0404"',
    "e": '"x y"',
    "f": "null",
    "g": '[1, "x y"]',
    "h": "true",
    "i": "1e999",
    "j": "404.0000000000000000000001",
}


@both_paths
@ignoring_warnings
@pytest.mark.parametrize(
    ("where", "ids"),
    [
        ("v = 404", "abcd"),
        ("v=404.0", "abcd"),
        ("v = '404'", "ab"),
        ("v != 404", "fijz"),
        ("v in 1, 404, x y", "abcdeg"),
        ("v >= 404", "abcdij"),
        ("v > 404", "ij"),
        ("v < 1e1000", "abcdij"),
        ("v<=404", "abcd"),
        ("v > t", "egh"),
        (" v = 'x y' ", "eg"),
        ("v = true", "h"),
        (r"v ~ ^\d+$", "abdg"),
        ("v !~ 4", "efghiz"),
        (["v > 1", "v != 404"], "ij"),
        ("v[1:] = '04'", "ab"),
    ],
)
def test_conditions(write, kernel, where, ids):
    lines = [f'{{"id": "{id}", "v": {value}}}' for id, value in VALUES.items()]
    path = write("\n".join([*lines, '{"id": "z"}']))
    counts = fastwc.count(path, field="id", where=where, skip_invalid=True, kernel=kernel)
    assert "".join(counts) == ids


@both_paths
@on_routes()
def test_a_condition_looks_only_at_its_column(write, kernel, route):
    path = write('{"lvl":"error","p":"/a"}\n{"lvl":"info","p":"/error"}\n' * 9)
    assert fastwc.count(path, field="p", where="lvl=error", kernel=kernel, **route) == {"/a": 9}


@both_paths
def test_numbers_are_fields_of_plain_lines(write, kernel):
    path = write("/a 0.4\n/b 10.5\n/c 2.0\n/d -\n\n/e\n")
    assert fastwc.count(path, field=1, where="2>=2", kernel=kernel) == {"/b": 1, "/c": 1}
    assert fastwc.count(path, where="-1 = -", kernel=kernel) == {"/d": 1, "-": 1}
    assert fastwc.count(path, where="2=5", delimiter=".", kernel=kernel) == {"/b": 1, "10.5": 1}
    counts = fastwc.count(path, field="2[:1]", grep="[abd]", kernel=kernel)
    assert (counts, counts.stats()["lines"]) == ({"0": 1, "1": 1, "-": 1}, 6)


@both_paths
@ignoring_warnings
@pytest.mark.parametrize("ends", [":3", "2:", "-2:", "1:-1", "-99:99", "4:2", ":", ":0"])
def test_a_slice_is_of_characters_as_in_python(write, kernel, ends):
    texts = ["é😀\udcffa\udce2\udc82b", "x", "elm oak"]
    path = write(json.dumps({"t": texts}, ensure_ascii=False))
    expected = [eval(f"text[{ends}]") for text in texts]
    counts = fastwc.count(path, field=f"t[{ends}]", kernel=kernel)
    assert counts == {text: expected.count(text) for text in expected}


@both_paths
@pytest.mark.parametrize(
    ("record", "field"),
    [
        ({"t[:1]": "elm", "t": "oak"}, "t[:1]"),
        ({"a,b": "elm", "a": "oak"}, "a,b"),
        ({"Req": {"Path ": "elm"}}, "req.path"),
        ({"T": "oak", "t": "elm"}, "t"),
        ({"T": "elms"}, "t[:3]"),
    ],
)
def test_a_column_of_that_very_name_wins_and_then_one_alike(write, kernel, record, field):
    assert fastwc.count(write(json.dumps(record)), field=field, kernel=kernel) == {"elm": 1}


@both_paths
def test_column_repeats_and_a_numbered_field_is_one_of_its_text(write, kernel):
    path = write('{"a": "elm oak", "7": ["ash elm"], "c": "no"}')
    assert fastwc.count(path, column=["a", "7"], kernel=kernel) == {"elm": 2, "oak": 1, "ash": 1}
    assert fastwc.count(path, column=["a", "7"], field=2, kernel=kernel) == {"oak": 1, "elm": 1}


@both_paths
def test_an_object_is_invalid_only_in_a_record_that_passes(write, kernel):
    path = write('{"k": 1, "v": "elm"}\n{"k": 2, "v": {"name": "oak"}}\n')
    assert fastwc.count(path, field="v", where=["v ~ e", "k = 1"], kernel=kernel) == {"elm": 1}
    with pytest.raises(fastwc.FastwcError, match="line 2: the column holds an object"):
        fastwc.count(path, field="k", where="v = elm", kernel=kernel)


@both_paths
def test_a_whole_value_is_refined_like_any_token(write, kernel):
    path = write('{"t": ["Elm 1", "ELM 22", "The", ""]}')
    options = {"lower": True, "replace": (r"\d+", "#"), "stop_words": ["the"], "kernel": kernel}
    assert fastwc.count(path, field="t", **options) == {"elm #": 2, "": 1}


@both_paths
@pytest.mark.parametrize("field", ["t", 1])
def test_a_value_with_a_line_end_is_replaced_as_one_token(write, kernel, field):
    path = write('t\n"1 elm\n2 oak"\n3 ash\n', "a.csv")
    counts = fastwc.count(path, field=field, header=True, replace=(r"^\d", "#"), kernel=kernel)
    assert counts == {"# elm\n2 oak": 1, "# ash": 1}


@pytest.mark.parametrize("more", [[], ["--kernel=python"], ["--workers=2", "-o", "out.tsv"]])
def test_a_line_end_in_a_token_is_escaped_in_tsv(write, run, tmp_path, more):
    out = run("count", write(r'{"t": "a\r\nb"}'), "--field=t", *more).output()
    assert (out or (tmp_path / "out.tsv").read_bytes()) == b"1\ta\\r\\nb\n"


def test_saved_counts_remember_a_named_field(write, tmp_path):
    path, saved = write('{"t": "elm oak"}'), tmp_path / "saved.arrow"
    fastwc.count(path, field="t").save(saved)
    assert b'"version": 2' in saved.read_bytes()
    assert fastwc.count([saved, write("T;x\nelm oak;1\n", "a.csv")]) == {"elm oak": 2}
    with pytest.raises(UsageError, match=r"another token rule: field=$"):
        fastwc.count([saved, path], field="x")


def test_the_sieve_samples_records(write, told):
    rows = "".join(f'{n},"a\nb",{"elm" if n % 2 else n}\n' for n in range(60_000))
    path = write("id,note,tree\n" + rows, "a.csv")
    assert fastwc.top(path, 1, field="tree", workers=2) == [("elm", 30_000)]
    assert "proved exact" in told()


def test_a_checkpoint_keeps_what_was_skipped(write, tmp_path, told):
    path = write('{"t": "elm"}\n' * 20 + "oops\n")
    options = {"skip_invalid": True, "chunk_size": 100, "checkpoint": tmp_path / "kept"}
    for _ in range(2):
        with pytest.warns(fastwc.FastwcWarning, match="1 skipped .* line 21"):
            assert fastwc.count(path, field="t", where="t~e", **options) == {"elm": 20}
    assert "3 reused" in told()


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"where": "status"}, "where must be SELECTOR OP VALUE"),
        ({"where": "a ~ ("}, "where: bad regular expression"),
        ({"where": "0 = 1"}, "fields from 1"),
        ({"records": "cvs"}, "did you mean csv"),
        ({"parse": r"(\d+)"}, "no named group"),
        ({"parse": "(?P<a>.)", "records": "csv"}, "records= and parse= conflict"),
        ({"records": "logfmt", "header": True}, "header=True is only for CSV"),
        ({"column": "a", "field": "b"}, "column= and field='b' conflict"),
    ],
)
def test_wrong_options_are_refused_by_name(write, options, message):
    with pytest.raises(UsageError, match=message):
        fastwc.count(write('{"a": 1}'), **options)


@both_paths
def test_a_batch_holds_any_selectors_and_a_later_step_may_reject_its_records(write, kernel):
    [source] = resolve(write('{"k":0}\n{"k":1,"n": 2.0,"t":["a",3]}\n\n{"k":1,"n":"x","t":null}\n'))
    spec = read_spec(parse({"field": "n", "where": "k=1", "kernel": kernel}).query)
    spec = spec._replace(selectors=tuple(map(selectors.parse, ["t", "n", "2[:3]", "n"])))
    parts = [FileRange(source, 0, source.size)]
    records = next(reader.read_values(parts, ReadContext(spec)))
    first, second = records.batch.rows()
    assert (first, second) == ([[b"a", b"3"], b"2.0", b"2.0", b"2.0"], [None, b"x", None, b"x"])
    assert [type(value) for value in (*first[0], *first[1:3])] == [bytes, Number, Number, bytes]
    with pytest.raises(fastwc.FastwcError, match="line 4: not a number; skip_invalid="):
        records.reject({1: "not a number"})

    context = ReadContext(spec._replace(selection=spec.selection._replace(skip_invalid=True)))
    for records in reader.read_values(parts, context):
        records.reject({1: "not a number"})
        assert records.batch.rows() == [first]
    assert context.stats.records.warnings() == [
        f"1 skipped as invalid, on 1 line; the first is {source.name}: line 4: not a number"
    ]


@pytest.mark.parametrize(
    ("text", "format"),
    [("t\nelm\n", "csv"), ('[{"t":"elm"}]', "json"), ('{"t":"elm"}', "jsonl"), ("t=elm", "logfmt")],
)
def test_the_python_kernel_reads_text_formats_in_plain_python(write, run, text, format):
    options = {"field": "t", "where": "t > 'a'", "records": format, "kernel": "python"}
    script = (
        f"import sys, fastwc; print(fastwc.top({str(write(text))!r}, **{options})[0]);"
        "print([m for m in sys.modules if m.startswith(('_fastwc.', 'numpy', 'pyarrow'))])"
    )
    assert run("-c", script, command=[sys.executable]).output() == b"('elm', 1)\n[]\n"
