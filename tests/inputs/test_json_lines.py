import gzip

import pytest
from routes import both_paths, on_routes

import fastwc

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
def test_one_record_in_any_file_is_enough(write, route):
    paths = [write('{"id": 1}\n' * 30), write(""), write(GOOD)]
    assert fastwc.count(paths, column="text", **route) == {"elm": 1}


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
    with pytest.raises(fastwc.FastwcError, match=r"wide.jsonl: .*--encoding"):
        fastwc.count(write(GOOD.encode("utf-16"), "wide.jsonl"), column="text")


@pytest.mark.parametrize("text", ["id,text\n1,elm\n", f"[\n  {GOOD}\n]\n", '{\n  "text": 1\n}'])
def test_csv_and_indented_json_are_told_what_a_column_needs(write, text):
    with pytest.raises(fastwc.FastwcError, match=r"line 1: .*one whole record a line"):
        fastwc.count(write(text), column="text")
