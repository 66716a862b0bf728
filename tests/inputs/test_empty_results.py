"""An empty result from input that is not empty comes with its cause."""

import warnings

import pytest
from routes import both_paths, on_routes

import fastwc
from fastwc.errors import as_written, for_command


def warnings_of(count, *arguments, **options):
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        count(*arguments, **options)
    return [for_command(as_written(each.message)) for each in caught]


def test_so_does_one_that_the_workers_write(run, write):
    told = run("count", write("elm\n" * 17_000), "-o", "a.tsv", "--min-count=99999", "--workers=2")
    assert "0 of 17,000 tokens" in told.err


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
