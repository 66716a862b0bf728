"""Each step of the token rule, with the answer written out."""

import re
from pathlib import Path

import numpy as np
import oracle
import pandas as pd
import pytest
from routes import both_paths, every_kernel, ignoring_warnings

import fastwc

pytestmark = ignoring_warnings

WORDS, GRAPHEMES, LINES = ({"tokens": kind} for kind in ("words", "graphemes", "lines"))
LONG = "q" * 10**6

BYTES = {"encoding": "utf-8"}
CASES = {
    "case and punctuation stay": ("Elm elm, elm", {}, {"Elm": 1, "elm,": 1, "elm": 1}),
    "a leading BOM goes": ("\ufeffelm elm", {}, {"elm": 2}),
    "a later BOM stays": ("\ufeffelm \ufeffelm", {}, {"elm": 1, "\ufeffelm": 1}),
    "every line end cuts": ("elm\r\noak\relm", {}, {"elm": 2, "oak": 1}),
    "separators cut": ("a\x1ca\x1da\x1ea\x1fa\x85a", {}, {"a": 6}),
    "a zero-width space does not": ("a\u200bb", {}, {"a\u200bb": 1}),
    "byte A0 cuts only as a space": (
        "elm\xa0oak voilà voilà",
        {},
        {"voilà": 2, "elm": 1, "oak": 1},
    ),
    "NULs stay": ("a\0 a a\0\0", BYTES, {"a": 1, "a\0": 1, "a\0\0": 1}),
    "strays stay": (b"elm \xfe\xfd elm", {}, {"elm": 2, "\udcfe\udcfd": 1}),
    "long tokens differ at the end": (f"{LONG}a {LONG}b", {}, {f"{LONG}a": 1, f"{LONG}b": 1}),
    "words: apostrophes": ("won't won’t 'tis", WORDS, {"won't": 2, "tis": 1}),
    "words: NFC": ("pur\xe9e pure\u0301e", WORDS, {"purée": 2}),
    "words: vowel signs": ("किताब पानी किताब", WORDS, {"किताब": 2, "पानी": 1}),
    "words: ideographs": ("山水山。水\u3000山", WORDS, {"山": 3, "水": 2}),
    "words: numbers": ("3.14, 1,000 ½", WORDS, {"3.14": 1, "1,000": 1, "½": 1}),
    "words: no letter, no word": ("(a-b) -- _ 😀 a_b", WORDS, {"a": 1, "b": 1, "a_b": 1}),
    "words: a stray is a boundary": (b"elm\xffelm", WORDS | BYTES, {"elm": 2}),
    "lines": ("elm\r\noak\relm", LINES, {"elm": 2, "oak": 1}),
    "lines: only empty ones go": ("\n \n\r\na\fb\u2028c \n", LINES, {" ": 1, "a\fb\u2028c ": 1}),
    "graphemes": ("e\u0301\xe9 🇫🇷🇫🇷 👩\u200d👧", GRAPHEMES, {"é": 2, "🇫🇷": 2, "👩\u200d👧": 1}),
    "graphemes: strays": (b"a\xff\xff", GRAPHEMES | BYTES, {"\udcff": 2, "a": 1}),
    "field: runs of blanks": (" a \t b\xa0c\nshort\n\n", {"field": "2"}, {"b\xa0c": 1}),
    "field: in the order given": ("a b c", {"field": "3,1"}, {"c a": 1}),
    "field: to the end": ("a b  c\na", {"field": "2-"}, {"b c": 1}),
    "field: a range": ("a b c d e\na b c", {"field": "2-4"}, {"b c d": 1}),
    "field: the last": ("a b c \nc", {"field": "-1"}, {"c": 2}),
    "field: may be empty": ("a,,c\na,\n\na", {"field": "2", "delimiter": ","}, {"": 2}),
    "field: joined by the delimiter": ("a.|b.|c", {"field": "3,1", "delimiter": ".|"}, {"c.|a": 1}),
    "field: a tab": ("a b\tc", {"field": "1", "delimiter": r"\t"}, {"a b": 1}),
    "field: quotes are plain": ('"a b"', {"field": "1"}, {'"a': 1}),
    "quoted": ('h "GET /a" 200\nh "-" 408', {"field": "3", "quoted": True}, {"200": 1, "408": 1}),
    "quoted: escapes": ('"a\\" b"\n"a"" b"', {"field": "1", "quoted": True}, {'a" b': 2}),
    "pattern: whole matches": ("1.2.3.4 x 1.2.3.4", {"pattern": r"(\d+\.){3}\d+"}, {"1.2.3.4": 2}),
    "pattern: no empty match": ("a1", {"pattern": r"\d*"}, {"1": 1}),
    "pattern: one line at a time": ("a\r\nb\n", {"pattern": r"^\w\s*$"}, {"a": 1, "b": 1}),
    "pattern: Unicode classes": ("é٣", {"pattern": r"\w\d"}, {"é٣": 1}),
    "pattern: groups": ("a=1 b=2", {"pattern": r"(\w)=(\d)", "group": "2,1"}, {"1 a": 1, "2 b": 1}),
    "replace": ("pid 12\npid 345", LINES | {"replace": [(r"\d+", "N")]}, {"pid N": 2}),
    "replace: in order": ("a b", {"replace": [("a", "b"), ("(b)", r"\1\1")]}, {"bb": 2}),
    "replace: emptied is dropped": ("12 a1", {"replace": [(r"\d", "")]}, {"a": 1}),
    "replace: before lower": ("A a", {"replace": [("A", "B")], "lower": True}, {"a": 1, "b": 1}),
    "lower: final sigma": ("ΟΔΟΣ οδος", {"lower": True}, {"οδος": 2}),
    "lower: is not casefold": ("STRASSE Straße", {"lower": True}, {"strasse": 1, "straße": 1}),
    "stop words: by case": ("The the", {"stop_words": ["the"]}, {"The": 1}),
    "stop words: folded": ("The elm", {"stop_words": [" THE "], "lower": True}, {"elm": 1}),
    "stop words: NFC": ("\xe9 won't a", WORDS | {"stop_words": ["e\u0301", "won’t"]}, {"a": 1}),
    "min length: code points": ("éé ééé ab abc", {"min_length": 3}, {"ééé": 1, "abc": 1}),
    "min length: after lower": ("İ I", {"min_length": 2, "lower": True}, {"i\u0307": 1}),
    "ngram": ("a b  a\tb", {"ngram": 2}, {"a b": 2, "b a": 1}),
    "ngram: not across lines": ("a b\rc\nd\fe", {"ngram": 2}, {"a b": 1, "d e": 1}),
    "ngram: not across a drop": ("ab cd e fg", {"ngram": 2, "min_length": 2}, {"ab cd": 1}),
    "ngram: of words": ("a-b, -- c", WORDS | {"ngram": 3}, {"a b c": 1}),
    "grep: all must hold": ("a b\na c\nb", {"grep": ["a", "b$"]}, {"a": 1, "b": 1}),
    "grep: an escape is literal": ("a.b\naxb", {"grep": [r"a\.b"]}, {"a.b": 1}),
    "grep: before folding": ("A\na", {"grep": ["A"], "lower": True}, {"a": 1}),
    "exclude lines: any drops": ("a\r\nb\r\nc", {"exclude_lines": ["a", "^b$"]}, {"c": 1}),
}


@pytest.mark.parametrize("case", CASES)
def test_each_path_and_the_oracle_give_the_stated_answer(write, case):
    text, options, expected = CASES[case]
    path, expected = write(text), oracle.ranked(expected)
    assert fastwc.count(path, **options).most_common() == expected
    assert fastwc.count(path, kernel="python", **options).most_common() == expected
    assert oracle.count(oracle.to_bytes(text), **options) == expected


@every_kernel
def test_no_chunk_size_cuts_a_character(count_small, write, kernel):
    path = write("alder café\u3000alder")
    for size in range(1, 21):
        assert count_small(path, chunk_size=size, kernel=kernel) == {"alder": 2, "café": 1}


@both_paths
def test_a_stop_word_leaves_no_ngram_across_it(kernel):
    assert fastwc.count_texts(["king of elms"], ngram=2, stop_words="english", kernel=kernel) == {}


def test_the_english_list_drops_function_words_only():
    text = "The king of the elms won’t be there"
    counts = fastwc.count_texts([text], tokens="words", lower=True, stop_words="english")
    assert counts == {"king": 1, "elms": 1}


@pytest.mark.parametrize(
    "content", ["elm\nash", "\ufeffelm\r\nash\r\n", "elm\rash\r", "\n elm\t\n\nash\xa0\n"], ids=repr
)
def test_a_stop_list_may_be_saved_in_any_way(write, content):
    assert fastwc.count_texts(["elm oak ash"], stop_words=write(content)) == {"oak": 1}


def test_a_path_object_named_english_is_a_file(write, tmp_path, monkeypatch):
    write("elm", "english")
    monkeypatch.chdir(tmp_path)
    assert fastwc.count_texts(["the elm"], stop_words=Path("english")) == {"the": 1}


@pytest.mark.parametrize("encoding", ["utf-16-le", "cp1252"])
def test_a_stop_list_that_is_not_utf8_is_refused(write, encoding):
    text = "elm\ncafé" if encoding == "cp1252" else "elm\nash"
    with pytest.raises(fastwc.FastwcError, match=r"stop.txt: .* not UTF-8"):
        fastwc.count_texts(["elm"], stop_words=write(text.encode(encoding), "stop.txt"))


def test_a_missing_stop_list_is_named(tmp_path):
    with pytest.raises(FileNotFoundError, match=r"stop list .*absent.txt"):
        fastwc.count_texts(["elm"], stop_words=tmp_path / "absent.txt")


@pytest.mark.parametrize("kind", [set, tuple, iter, dict.fromkeys, np.array, pd.Series])
def test_stop_words_may_be_any_collection(write, kind):
    assert fastwc.count(write("elm oak ash"), stop_words=kind(["elm", "ash"])) == {"oak": 1}


@pytest.mark.parametrize(
    ("options", "expected"),
    [
        ({"field": 2}, "B=2"),
        ({"field": [2, "1"]}, "B=2 a=1"),
        ({"field": np.int64(-1)}, "B=2"),
        ({"pattern": re.compile("b", re.IGNORECASE)}, "B"),
        ({"pattern": r"(?P<name>B)=(\d)", "group": [2, "name"]}, "2 B"),
        ({"pattern": r"B=(\d)", "group": 1}, "2"),
        ({"field": 1, "replace": ("=", ":")}, "a:1"),
        ({"field": 1, "replace": {"=": ":", "a": "b"}}, "b:1"),
        ({"field": 1, "grep": re.compile("b", re.IGNORECASE), "exclude_lines": "c"}, "a=1"),
    ],
    ids=str,
)
def test_python_spellings_of_options(options, expected):
    assert fastwc.count_texts(["a=1 B=2"], **options) == {expected: 1}
