import gzip
import json
import re

import pytest
from routes import both_paths, ignoring_warnings, on_routes

import fastwc
from fastwc import flow

GOOD = '{"text": "elm"}'


@both_paths
@pytest.mark.parametrize(
    ("column", "records", "lines"),
    [
        ("text", r'{"text": "a\nb\u00e9\ud83d\ude00"}', ["a", "bé😀"]),
        ("text", '{"text": "a"}\r\n\r\n \t\n{"text": "b"}\r{"text": "c"}', ["a", "b", "c"]),
        ("text", '\ufeff{"text": "a\u2028b"}', ["a\u2028b"]),
        ("text", '{"text": null}\n{"other": "a"}\n{}\n{"text": ""}', []),
        ("n", '{"n": 1.50}\n{"n": 1e999}\n{"n": -0}\n{"n": true}', ["-0", "1.50", "1e999", "true"]),
        ("tags", '{"tags": ["a", null, ["b", 1]]}\n{"tags": []}', ["1", "a", "b"]),
        ("a.b", '{"a": {"b": "x"}}\n{"a": [{"b": "y"}, {}]}\n{"a": 1}', ["x", "y"]),
        ("a.b", '{"a": {"b": "inner"}, "a.b": "exact"}', ["exact"]),
        ("a.b.c", '{"a": {"b.c": "x"}}\n{"a.b": {"c": "y"}}', ["x", "y"]),
        ("é", r'{"\u00e9": "a"}' '\n{"é": "b"}', ["a", "b"]),
        ("text", '{"id": 1, "text": "a"}\n{"id": {"text": []}, "text": "b"}', ["a", "b"]),
        ("text", r'{"text": "cut off \ud83d"}', ["cut off \udced\udca0\udcbd"]),
        ("text", '[{"text": "a"}, {"text": "b"}]', ["a", "b"]),
    ],
)
@ignoring_warnings
def test_a_column_gives_the_text_of_its_values(write, kernel, column, records, lines):
    counts = fastwc.count(write(records), column=column, tokens="lines", kernel=kernel)
    assert counts == dict.fromkeys(lines, 1)


@both_paths
def test_grep_and_ngrams_see_each_value_as_a_line(write, kernel):
    path = write('{"text": ["a b", "c d"], "x": "a"}\n{"text": "e f", "x": "a"}')
    assert fastwc.count(path, column="text", grep="[ac]", ngram=2, kernel=kernel) == {
        "a b": 1,
        "c d": 1,
    }


@both_paths
@pytest.mark.parametrize(
    "line",
    ['{"text": "elm"', '{"text": "elm"} x', "{'text': 1}", '{"x": 01}', '{"x": "\\q"}', "elm"],
)
def test_a_malformed_line_is_named_by_its_number(write, kernel, line):
    path = write(f"{GOOD}\r\n\n{line}\n{GOOD}\n", "data.jsonl")
    with pytest.raises(fastwc.FastwcError, match=r"data.jsonl: line 3: not valid JSON"):
        fastwc.count(path, column="text", kernel=kernel)


@pytest.mark.parametrize("pack", [bytes, gzip.compress])
@pytest.mark.parametrize(
    "run", [{}, {"chunk_size": "200K", "k": 1}, {"workers": 2, "chunk_size": "1.1M"}], ids=str
)
def test_the_line_number_counts_all_earlier_blocks_and_chunks(write, pack, run):
    path = write(pack(f"{GOOD}\r\n\n".encode() * 150_000 + b"{\n"))
    with pytest.raises(fastwc.FastwcError, match="line 300001: not valid JSON"):
        fastwc.count([write(GOOD), path], column="text", **run)


@both_paths
@on_routes("direct", "inline")
def test_a_column_that_no_record_has_is_an_error_that_lists_the_keys(write, kernel, route):
    path = write('\n{"id": 1, "text": "elm"}' * 9, "data.jsonl")
    message = r"data.jsonl: no record has the column 'txt'; the first has id, text"
    with pytest.raises(fastwc.FastwcError, match=message):
        fastwc.count(path, column="txt", kernel=kernel, **route)


@on_routes("direct", "inline")
def test_one_record_in_any_file_is_enough_and_the_other_files_are_named(write, route):
    ids = '{"id": 1}\n' * 30
    paths = [write(ids, "ids.jsonl"), write(""), write(ids + GOOD)]
    with pytest.warns(fastwc.FastwcWarning, match="ids.jsonl: no record has the column 'text'"):
        assert fastwc.count(paths, column="text", **route) == {"elm": 1}


@ignoring_warnings
def test_no_records_are_no_error(write):
    assert fastwc.count(write("\n\n"), column="text") == {}


@both_paths
def test_a_column_of_objects_says_how_to_go_deeper(write, kernel):
    with pytest.raises(fastwc.FastwcError, match=r"line 1: the column holds an object.*\.name"):
        fastwc.count(write('{"user": {"name": "elm"}}'), column="user", kernel=kernel)


def test_very_deep_nesting_is_an_error_and_no_crash(write):
    with pytest.raises(fastwc.FastwcError, match="line 1: nested too deeply"):
        fastwc.count(write('{"text": ' + "[" * 10**5 + "]" * 10**5 + "}"), column="text")


def test_utf16_records_point_to_the_encoding(write):
    with pytest.raises(fastwc.FastwcError, match=r"wide.jsonl: .*encoding="):
        fastwc.count(write(GOOD.encode("utf-16-le"), "wide.jsonl"), column="text")


def test_text_in_no_known_format_is_told_how_to_name_one(write):
    with pytest.raises(fastwc.FastwcError, match=r"a.log: .*records= .*parse="):
        fastwc.count(write("some text\n", "a.log"), column="text")


def test_nesting_is_refused_just_past_its_limit(write):
    def nested(depth):
        return write('{"text": ' + "[" * (depth - 1) + '"[elm"' + "]" * (depth - 1) + "}")

    assert fastwc.count(nested(256), field="text") == {"[elm": 1}
    with pytest.raises(fastwc.FastwcError, match="the limit is 256 levels"):
        fastwc.count(nested(257), field="text")


DAMAGED = '{"t":"elm"}\nstarting\n{"t":"elm"}\n{"t":"oa'


@both_paths
def test_an_invalid_record_names_the_option_that_skips_it(write, kernel):
    with pytest.raises(fastwc.FastwcError, match=r"a.jsonl: line 2: .*skip_invalid="):
        fastwc.count(write(DAMAGED, "a.jsonl"), field="t", kernel=kernel)


@both_paths
@on_routes("direct", "inline", "pool")
@pytest.mark.parametrize("pack", [bytes, gzip.compress])
def test_one_warning_gives_the_number_skipped_and_the_first(write, kernel, route, pack):
    good = write('{"t":"oak"}\n' * 9)
    path = write(pack(b'{"t":"ash"}\r\n' * 20 + DAMAGED.encode()), "a.jsonl")
    with pytest.warns(fastwc.FastwcWarning) as caught:
        counts = fastwc.count([good, path], field="t", skip_invalid=True, kernel=kernel, **route)
    assert counts == {"ash": 20, "oak": 9, "elm": 2}
    [warning] = caught
    assert re.match(r"2 skipped .*a.jsonl: line 22: not valid JSON", str(warning.message))


@both_paths
def test_a_log_may_open_with_other_lines_and_grep_keeps_line_numbers(write, kernel):
    path = write('starting\n{"t":"elm"}\nready\n')
    assert fastwc.count(path, field="t", grep="^{", kernel=kernel) == {"elm": 1}
    with pytest.raises(fastwc.FastwcError, match="line 3: not valid JSON"):
        fastwc.count(path, field="t", exclude_lines="starting", kernel=kernel)


@both_paths
def test_files_joined_by_cat_may_each_have_a_bom(write, kernel):
    assert fastwc.count(write(f"\ufeff{GOOD}\n" * 2), field="text", kernel=kernel) == {"elm": 2}


RECORDS = [{"t": "elm", "x": ']}"\\'}, {"t": ["oak", "elm"]}, {"x": {"t": "no"}}, {"t": "a,\nb"}]
DOCUMENTS = {
    "array": json.dumps(RECORDS),
    "indented-array": json.dumps(RECORDS, indent=2).replace("\n", "\r\n"),
    "record-a-line": "[\n" + ",\n".join(map(json.dumps, RECORDS)) + "\n]\n",
    "indented-records": "".join(json.dumps(record, indent=1) for record in RECORDS),
    "joined-arrays": f"\ufeff{json.dumps(RECORDS[:2], indent=1)}\n\ufeff{json.dumps(RECORDS[2:])}",
}


@both_paths
@pytest.mark.parametrize("text", DOCUMENTS.values(), ids=DOCUMENTS)
@pytest.mark.parametrize("pack", [bytes, gzip.compress])
def test_a_document_gives_its_records_wherever_it_is_cut(count_small, write, kernel, text, pack):
    path = write(pack(text.encode()))
    for size in (1, 2, 7, 1000):
        counts = count_small(path, field="t", kernel=kernel, chunk_size=size)
        assert counts == {"elm": 2, "oak": 1, "a,\nb": 1}


@both_paths
@pytest.mark.parametrize(
    ("text", "message"),
    [
        ('[\n {"t": 1},\n\n {"t":\n tru}\n]', "line 4: not valid JSON: .* line 2 of the record"),
        ('[\n {"t": 1},\n', "line 3: not valid JSON: the array of records is not closed"),
        ('[{"t": 1}', "line 1: not valid JSON: the array of records is not closed"),
        ('[{"t": 1},\n{"t": "a', "line 2: not valid JSON"),
        ('[{"t": 1} {"t": 2}]', "line 1: not valid JSON"),
    ],
)
def test_a_damaged_document_is_an_error_with_its_line(write, kernel, text, message):
    with pytest.raises(fastwc.FastwcError, match=message):
        fastwc.count(write(text), field="t", kernel=kernel)


def array_with(damaged, joint):
    return "[" + joint + f",{joint}".join(['{"a":"elm"}'] * 3 + [damaged] + ['{"a":"elm"}'] * 1001)


@both_paths
@pytest.mark.parametrize("joint", ["", "\n  "])
@pytest.mark.parametrize(
    "damaged", ['{"a":"x}', '{"a":"x"', '{"a":[1}', '{"a":1} {"a":2}', '{"a":"x},{"a":"y}']
)
def test_damage_that_hides_the_next_record_cannot_be_skipped(write, kernel, damaged, joint):
    path = write(array_with(damaged, joint) + "]")
    with pytest.raises(fastwc.FastwcError, match="the next record cannot be found"):
        fastwc.count(path, field="a", skip_invalid=True, kernel=kernel)


@both_paths
@pytest.mark.parametrize(
    ("damaged", "lines"),
    [('{"a":tru}', "1 line"), ('{"a":"say "hi""}', "1 line"), ('{"a":[{},\n{"b":01}]}', "2 lines")],
)
def test_damage_within_a_record_of_a_document_is_skipped(write, kernel, damaged, lines):
    path = write(array_with(damaged, "\n  ") + "\n]")
    with pytest.warns(fastwc.FastwcWarning, match=f"1 skipped as invalid, on {lines}; .*line 5"):
        assert fastwc.count(path, field="a", skip_invalid=True, kernel=kernel) == {"elm": 1004}


def test_a_document_that_is_cut_short_loses_only_its_last_record(write):
    path = write('[{"a":"elm"},{"a":[{"b":1},{"b":"oa')
    with pytest.warns(fastwc.FastwcWarning, match="1 skipped as invalid; the first"):
        assert fastwc.count(path, field="a", skip_invalid=True) == {"elm": 1}
    with pytest.raises(fastwc.FastwcError, match="the next record cannot be found"):
        fastwc.count(write(array_with('{"a":[1', "\n") + "]"), field="a", skip_invalid=True)


def test_an_array_may_be_longer_than_a_line_but_a_record_may_not(write):
    record = json.dumps({"t": "elm", "x": "q" * (1 << 20)})
    assert fastwc.count(write(f"[{','.join([record] * 66)}]"), field="t") == {"elm": 66}
    with pytest.raises(fastwc.FastwcError, match="longer than the limit of 64 MiB"):
        fastwc.count(write('[{"t": "' + "q" * (65 << 20) + '"}]'), field="t", skip_invalid=True)


@both_paths
@pytest.mark.parametrize(("line", "records"), [('{"%s":%d}\n', "jsonl"), ("%s=%d\n", "logfmt")])
def test_the_exact_name_wins_wherever_it_is_or_the_file_is_refused(write, kernel, line, records):
    other, exact = line % ("A", 1), line % ("a", 2)
    options = {"records": records, "kernel": kernel}
    for text in (other * 100 + exact, exact + other * 100):
        assert fastwc.count(write(text), field="a", **options) == {"2": 1}
    assert fastwc.count(write(line % ("b", 3) * 200 + other), field="a", **options) == {"1": 1}
    late = write((other[:-1] + " " * 1000 + "\n") * 1100 + exact)
    with pytest.raises(fastwc.FastwcError, match=r"has both 'A' and, further on, 'a'; .* as \.a"):
        fastwc.count(late, field="a", **options)
    assert fastwc.count(late, field=".a", **options) == {"2": 1}


@both_paths
def test_a_list_of_bytes_is_text_in_the_journal_alone(write, kernel):
    messages = [[101, 108, 109], "elm", [[195, 169], "oak"], [300]]
    entries = "".join(json.dumps({"__CURSOR": "c", "MESSAGE": m}) + "\n" for m in messages)
    counts = fastwc.count(path := write(entries), field="MESSAGE", kernel=kernel)
    assert counts == {"elm": 2, "é": 1, "oak": 1, "300": 1}
    assert flow.records(path, kernel=kernel).collect()[0] == {"__CURSOR": "c", "MESSAGE": "elm"}
    assert fastwc.count(write('{"MESSAGE":[101]}'), field="MESSAGE", kernel=kernel) == {"101": 1}


@both_paths
@pytest.mark.parametrize("run", [{}, {"workers": 2, "chunk_size": 40_000}])
def test_the_first_of_several_invalid_records_is_named(write, kernel, run):
    """The first is found by a later step than the second, and late in the first chunk."""
    good = '{"t": "elm", "n": 1}\n'
    text = good * 1800 + '{"t": "elm", "n": "x"}\n{"t"\n' + (good * 9 + "{\n") * 1000
    with pytest.raises(fastwc.FastwcError, match=r"line 1801: .*'x' is not a number"):
        fastwc.count(write(text), field="t", sum="n", kernel=kernel, **run)


def test_the_memory_that_a_long_list_needs_counts_its_items(write):
    items = "1," * (3 << 20)
    options = {"field": "a", "memory": "100MB", "workers": 1}
    assert len(fastwc.count(write(f'{{"a": 1, "b": "{items.replace(",", " ")}"}}'), **options)) == 1
    with pytest.raises(fastwc.FastwcError, match="6 MiB needs at least"):
        fastwc.count(write(f'{{"a": [{items}1]}}'), sum="a", **options)


@both_paths
def test_many_conditions_and_exclusions_all_apply(write, kernel):
    path = write("".join(f'{{"n": {n}, "t": "w{n}."}}\n' for n in range(300)))
    where = [f"n != {n}" for n in range(100)] + ["n < 299"]
    excluded = [rf"w{n}\." for n in range(100, 200)] + [rf"w{n}\W" for n in range(200, 298)]
    counts = fastwc.count(path, field="t", where=where, exclude_lines=excluded, kernel=kernel)
    assert counts == {"w298.": 1}
