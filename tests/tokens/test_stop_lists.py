"""Stop lists by language, and entries that can never match."""

import sys
import warnings

import pytest

import fastwc
from fastwc.errors import MissingInputError


@pytest.fixture(autouse=True)
def in_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def kept(text, stop_words, **options):
    with warnings.catch_warnings(action="error"):
        return sorted(fastwc.count_texts([text], stop_words=stop_words, **options))


@pytest.mark.parametrize("name", ["german", "German", "de"])
def test_a_language_by_name_or_code(name):
    assert kept("Daß der Baum und die Ulme", name, tokens="words", fold=True) == ["baum", "ulme"]


def test_a_byte_order_mark_in_the_package_is_no_part_of_a_word():
    assert kept("a brest", "slovak") == ["brest"]


def test_a_file_wins_over_a_language_but_a_folder_does_not(tmp_path):
    (tmp_path / "german").write_text("Ulme\n")
    (tmp_path / "english").write_text("elm\n")
    (tmp_path / "french").mkdir()
    assert kept("die Ulme", "german") == ["die"]
    assert kept("the elm", "english") == ["elm"]
    assert kept("le orme", "french") == ["orme"]


def test_an_unknown_language_lists_the_known():
    with pytest.raises(MissingInputError, match=r"germn: No such file.*, german, "):
        kept("", "germn")


def test_only_english_needs_no_extra(monkeypatch):
    monkeypatch.setitem(sys.modules, "stop_words", None)
    assert kept("the elm", "en") == ["elm"]
    with pytest.raises(MissingInputError, match="'stop-words' extra"):
        kept("", "german")


@pytest.mark.parametrize(
    ("entries", "options", "named"),
    [
        ("e.g.\nof\nas well as\n", {"tokens": "words", "lower": True}, "'e.g.', 'as well as'"),
        ("a\na b\nc d\ne f\ng h\ni j\n", {}, "'a b', 'c d', 'e f' and 2 more"),
        ("won't\n", {"pattern": r"\w+"}, '"won\'t"'),
    ],
)
def test_entries_that_can_never_match_get_a_warning(write, entries, options, named):
    path = write(entries.encode())
    with pytest.warns(fastwc.FastwcWarning) as caught:
        assert fastwc.count_texts(["the"], stop_words=path, **options) == {"the": 1}
    [warning] = caught
    assert f"{path}: {named} can never match" in str(warning.message)


@pytest.mark.parametrize(
    ("text", "entry", "options"),
    [
        ("won’t", "WON’T", {"tokens": "words", "lower": True}),
        (",", ",", {"tokens": "words"}),
        ("½", "½", {"tokens": "words", "fold": True}),
        ("a b", "a b", {"tokens": "lines"}),
        ("a_b", "a b", {"replace": ("_", " ")}),
        ("the", "The", {"pattern": "[a-z]+", "lower": True}),
    ],
)
def test_other_entries_get_none(text, entry, options):
    assert kept(f"{text}\nelm", [entry], **options) == ["elm"]


def test_a_language_stops_capitals_but_a_file_does_not(write):
    text = ["The elm and THE oak"]
    assert set(fastwc.count_texts(text, stop_words="english")) == {"elm", "THE", "oak"}
    assert "The" in fastwc.count_texts(text, stop_words=write("the\n"))


@pytest.mark.parametrize("tokens", ["space", "words"])
@pytest.mark.parametrize(
    "content",
    [
        b"the,and,f\xc3\xbcr",
        b'"the", "and";\r\n"f\xc3\xbcr"',
        b"the,\nand,\nf\xc3\xbcr,\n",
        b"# not elm, oak\nthe # nor oak\n | elm\nand   | oak; elm\nf\xc3\xbcr\n",
        *("\ufeffthe\r\nand\r\nfür".encode(f"utf-{n}") for n in ("16-le", "16-be", "32-le")),
    ],
)
def test_a_list_is_read_as_a_person_reads_it(write, content, tokens):
    counts = fastwc.count_texts(["the elm and für oak"], tokens=tokens, stop_words=write(content))
    assert counts == {"elm": 1, "oak": 1}


def test_marks_that_are_part_of_a_token_stay_in_its_entry(write):
    listed = write("#tag\nc#\n1,000\n,\n#\nelm,\noak\n")
    counts = fastwc.count_texts(["#tag tag c# c 1,000 1 , # elm, elm"], stop_words=listed)
    assert set(counts) == {"tag", "c", "1", "elm"}
    places = ["Paris, TX", "Paris"]
    assert fastwc.count_texts(places, tokens="lines", stop_words=write(places[0])) == {"Paris": 1}


def test_a_list_of_which_nothing_can_match_is_refused(write):
    with pytest.raises(fastwc.FastwcError, match="on a line of its own"):
        fastwc.count_texts(["elm"], stop_words=write("the and of\n"))
