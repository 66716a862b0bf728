"""`--only`, with lists in the forms that people have them."""

import os
import re

import pytest
from routes import both_paths, on_routes

import fastwc
from fastwc.errors import MergeError


@both_paths
def test_a_list_is_read_as_people_save_it_and_folded_as_the_text_is(write, kernel):
    listed = write("\ufeff Elm \r\n\r\nCAFE\u0301\xa0\rit’s".encode(), "list.txt")
    text = write("elm ELM oak café It's")
    counts = fastwc.count(text, only=listed, tokens="words", lower=True, kernel=kernel)
    assert counts.most_common() == [("elm", 2), ("café", 1), ("it's", 1)]
    assert (counts.total(), counts.top().tokens) == (4, 5)


@on_routes("direct", "pool")
def test_saved_counts_can_be_the_list_and_be_filtered_by_one(write, tmp_path, route):
    text, listed, whole = (
        write("a b c a b\n" * 9),
        tmp_path / "list.arrow",
        tmp_path / "all.parquet",
    )
    fastwc.count_texts(["a b x"], ngram=2).save(listed)
    fastwc.count(text, ngram=2).save(whole)
    for only in (listed, fastwc.load(listed)):
        assert fastwc.count(text, ngram=2, only=only, **route) == {"a b": 18}
    kept = fastwc.count(whole, only=listed, **route)
    assert (kept, kept.stats()["tokens"]) == ({"a b": 18}, 36)
    kept.save(listed)
    with pytest.raises(MergeError, match="pruned"):
        fastwc.load(listed) + fastwc.load(whole)


def test_long_tokens_that_differ_only_in_the_middle_are_told_apart():
    tokens = [f"{'a' * 20}{n:04}{'z' * 20}" for n in range(3000)]
    assert list(fastwc.count_texts(tokens, only=tokens[::3])) == tokens[::3]


def test_a_list_is_read_as_its_mark_says(write):
    assert fastwc.count_texts(["elm oak"], only=write("elm\n".encode("utf-16"))) == {"elm": 1}


@both_paths
def test_a_list_is_folded_as_saved_counts_were(tmp_path, kernel):
    fastwc.count_texts(["Elm oak"], lower=True).save(tmp_path / "a.arrow")
    assert fastwc.count(tmp_path / "a.arrow", only=["ELM"], kernel=kernel) == {"elm": 1}


@pytest.mark.filterwarnings("ignore:0 of")
@pytest.mark.parametrize(
    ("entries", "options", "shown"),
    [
        ("oak\nelm\t2\n", {"transform": str.strip}, r"'elm\t2'"),
        ("word,n\r\nelm,2\r\n", {"tokens": "words"}, "'word,n', 'elm,2'"),
        ("elm oak\nelm\nelm  oak\n", {"ngram": 2}, "'elm', 'elm  oak'"),
        ("elm\nelm oak.\n", {"ngram": "1-2", "tokens": "words"}, "'elm oak.'"),
    ],
)
def test_entries_that_can_never_match_are_named(write, entries, options, shown):
    with pytest.warns(fastwc.FastwcWarning, match=f"txt: {re.escape(shown)} can never match"):
        fastwc.count_texts(["elm oak"], only=write(entries, "list.txt"), **options)


def test_a_list_from_a_pipe_serves_every_ranking():
    (text, to_text), (listed, to_list) = os.pipe(), os.pipe()
    os.write(to_list, b"elm\n")
    os.close(to_list)
    os.write(to_text, b"elm oak\n")

    def go_on_once_counted(token):
        if token == "oak" and not written:
            written.append(os.write(to_text, b"elm\n"))
            os.close(to_text)
        return token

    written, options = [], {"only": f"/dev/fd/{listed}", "transform": go_on_once_counted}
    assert fastwc.top(f"/dev/fd/{text}", every=0.01, **options) == [("elm", 2)]
    os.close(text)
    os.close(listed)


def test_the_list_is_neither_written_over_nor_the_text(write, run):
    listed = write("elm\n")
    assert "would be lost" in run("count", write("elm"), "--only", listed, "-o", listed).failure(2)
    assert "both the text and the list" in run("count", "--only", "-", stdin=b"elm").failure(2)


@pytest.mark.parametrize("given", [{}, {"lower": True, "ngram": 3}])
@pytest.mark.parametrize("is_file", [False, True])
def test_text_takes_the_rule_of_a_saved_list_and_wrapped_matches_count(write, given, is_file):
    listed = fastwc.count_texts(["Who planted alders?"], tokens="words", lower=True, ngram=3)
    records = write('{"text": "WHO planted\\n\\nalders, who"}\n{"text": "planted alders"}\n')
    if is_file:
        listed.save(listed := records.with_suffix(".arrow"))
    assert fastwc.count(records, column="text", only=listed, **given) == {"who planted alders": 1}


@pytest.mark.parametrize("given", [{"tokens": "space"}, {"ngram": 2}, {"fold": True}, {"field": 1}])
def test_a_rule_that_conflicts_with_a_saved_list_is_refused(given):
    listed = fastwc.count_texts(["a b c"], tokens="words", ngram=3)
    with pytest.raises(ValueError, match=f"another token rule: .*{next(iter(given))}|tokens="):
        fastwc.count_texts(["a b c"], only=listed, **given)


def test_a_saved_list_of_values_serves_another_column():
    listed = fastwc.count_texts(['{"a": "elm"}'], field="a")
    assert fastwc.count_texts(['{"b": "elm"}', '{"b": "x"}'], field="b", only=listed) == {"elm": 1}
