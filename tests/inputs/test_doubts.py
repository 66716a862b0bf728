"""Warnings about an answer that is exact, but is not what the user meant."""

import os
import pty
import re
import warnings

import pytest
from routes import both_paths, on_routes

import fastwc
from fastwc.errors import as_written

ELMS = b"elm\n" * 17_000  # more than is judged at the start of a file
LATIN, WIDE = b"caf\xe9 na\xefve\n", "oak ash\n".encode("utf-16-le")


def warnings_of(count, *arguments, **options):
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        count(*arguments, **options)
    return [as_written(each.message) for each in caught]


@both_paths
@pytest.mark.parametrize(
    ("data", "options", "expected"),
    [
        (
            ELMS + LATIN,
            {"tokens": "words"},
            "a: has bytes that are not UTF-8, and words were split",
        ),
        (ELMS + LATIN, {"pattern": r"\w+", "k": 1}, "words were split at them; .*--encoding"),
        (ELMS + LATIN, {}, r"a token is not UTF-8: 'caf\\xe9'; .*--encoding"),
        (ELMS + LATIN, {"k": 2, "by_file": True}, "a token is not UTF-8"),
        (ELMS + WIDE, {"tokens": "words"}, "a: goes on in what looks like UTF-16"),
        (ELMS + WIDE, {}, "a token has NUL bytes, as UTF-16 has.*--encoding"),
        (bytes(4096) + b"INFO a\n", {"field": 1}, "a: has NUL padding"),
        (ELMS + bytes(4096) + b"INFO a\n", {"field": 1}, "the input has NUL padding"),
        (ELMS + LATIN, {"k": 1}, None),
        (ELMS + LATIN, {"tokens": "words", "encoding": "cp1252"}, None),
        (ELMS + LATIN, {"encoding": "utf-8"}, None),
        (ELMS + "café 山 😀".encode(), {"tokens": "words"}, None),
    ],
    ids=lambda value: str(value) if isinstance(value, dict) else "",
)
def test_odd_bytes_that_split_words_or_reach_the_rows(write, kernel, data, options, expected):
    found = warnings_of(fastwc.count, write(data, "a"), kernel=kernel, **options)
    assert [bool(re.search(expected, message)) for message in found] == [True] * bool(expected)


def test_rows_that_the_workers_write_are_judged_too(run, write):
    path = write(ELMS + LATIN)
    assert "a token is not UTF-8" in run("count", path, "-o", "a.tsv", "--workers=2").err
    assert "0 of 17,002 tokens" in run("count", path, "-o", "a.tsv", "--min-count=99999").err
    assert run("count", write(ELMS), "-o", "a.tsv", "--workers=2").output() == b""


TEXT, JSON = "the elm\nan oak\n", '{"t": "elm", "u": null}\n{"t": "oak"}\n'
EMPTY = [
    (TEXT * 1000, {"grep": "ash", "tokens": "words"}, "2,000 lines matched --grep"),
    (TEXT, {"exclude_lines": " ", "document": "line"}, "2 lines passed --exclude-lines"),
    (TEXT, {"grep": "ash", "field": 1, "by": 2}, "2 lines matched --grep"),
    (TEXT, {"parse": r"(?P<n>\d)", "field": "n"}, "2 lines matched --parse"),
    (TEXT, {"grep": "elm", "field": 3}, "2 lines gave a token under --field"),
    (TEXT, {"pattern": r"\d", "k": 1}, "2 lines gave a token under --pattern"),
    (TEXT, {"min_length": 4}, "2 lines gave a token under --min-length"),
    (TEXT, {"stop_words": TEXT.split()}, "2 lines gave a token under --stop-words"),
    (TEXT, {"ngram": 3}, "2 lines gave a token under --ngram"),
    (TEXT, {"min_count": 2, "min_length": 3}, "3 tokens passed --min-count"),
    (TEXT, {"only": ["ash"]}, "4 tokens passed --only"),
    ("  \n", {}, "1 line held more than white space"),
    (JSON, {"field": "t", "where": "t = ash"}, "2 records passed --where"),
    (JSON, {"column": "u"}, "2 records had text in --column"),
    (JSON, {"column": "t", "grep": "ash"}, "2 lines matched --grep"),
    (JSON, {"field": "u"}, "2 records gave a token under --field"),
    ("t,u\n", {"records": "csv", "field": "t"}, "1 line held a record"),
]


@both_paths
@pytest.mark.parametrize(("text", "options", "cause"), EMPTY, ids=[str(case[1]) for case in EMPTY])
def test_an_empty_result_names_the_step(write, kernel, text, options, cause):
    assert warnings_of(fastwc.count, write(text), kernel=kernel, **options) == [f"0 of {cause}"]


@on_routes("inline", "pool")
def test_the_figures_of_tasks_add_up(write, route):
    found = warnings_of(fastwc.top, write(JSON * 9), field="t", where="t = ash", **route)
    assert found == ["0 of 18 records passed --where"]


def test_saved_counts_and_phrases_may_come_to_nothing(write, tmp_path):
    fastwc.count(text := write(TEXT)).save(saved := tmp_path / "a.arrow")
    assert warnings_of(fastwc.count, saved, min_count=2) == ["0 of 4 tokens passed --min-count"]
    assert warnings_of(fastwc.phrases, text) == [
        "0 of 2 distinct pairs passed --min-count 5 and were above chance"
    ]


def test_nothing_is_no_surprise_from_nothing(write):
    assert warnings_of(fastwc.count, write(""), grep="elm") == []
    assert warnings_of(fastwc.count, write(TEXT), k=0) == []
    assert warnings_of(fastwc.count_texts, ["", None]) == []


def test_texts_get_the_warnings_that_files_do():
    [skipped] = warnings_of(fastwc.count_texts, [JSON, "{"], field="t", skip_invalid=True)
    assert skipped.startswith("1 skipped as invalid, on 1 line; the first is the texts: line 4")
    assert warnings_of(fastwc.count_texts, [TEXT], grep="ash") == ["0 of 3 lines matched --grep"]
    assert "--strip-ansi" in warnings_of(fastwc.count_texts, ["\x1b[1melm"])[0]


@pytest.mark.parametrize(
    ("name", "text", "options", "kind"),
    [
        ("-", JSON, [], "JSON Lines"),
        ("-", "id,tree\n1,elm\n", ["--tokens=words"], "CSV"),
        ("a.tsv", "1\telm\n", [], "CSV"),
        ("-", JSON, ["--column=t"], None),
        ("-", "elm, oak\nash, yew\n", [], None),
    ],
)
def test_records_as_plain_text_get_a_hint_on_a_terminal(run, write, name, text, options, kind):
    write(text, name)
    ours, terminal = pty.openpty()
    told = run("top1", name, *options, stdin=text, stdout=terminal).err
    os.close(ours), os.close(terminal)
    assert re.findall("looks like (.*), but .*--column", told) == [kind] * bool(kind)


def test_a_script_gets_no_hint(run):
    assert run("top1", stdin=JSON).output() == b'2\t{"t":\n'
