"""Words and graphemes of unusual text: new letters, runs of marks, and spans without an end."""

import unicodedata
from random import Random

import oracle
import pytest
import regex
import samples
from routes import both_paths, ignoring_warnings

import fastwc
from fastwc.tokens import segments
from fastwc.tokens.normal_forms import nfc

pytestmark = ignoring_warnings

PIECES = [
    *(word.encode() for word in samples.WORDS if " " not in word),
    *(text.encode() for text in ".,':’\u0301\u0316\u200d\xad🇫👩ᄀ\u1161\u11a8क्=\u0338א\""),
]


@both_paths
def test_a_letter_newer_than_pythons_unicode_is_a_word(kernel):
    texts = ["\U00031350 \U0001fae8 \U000e0080"]  # an ideograph, an emoji, and nothing yet
    assert fastwc.count_texts(texts, tokens="words", kernel=kernel) == {"\U00031350": 1}


@both_paths
def test_the_edges_of_each_range_of_newer_letters(kernel):
    codes = {
        c for first, last in segments.NEWER_LETTERS for c in (first - 1, first, last, last + 1)
    }
    known = regex.findall(r"\P{Cn}", nfc(" ".join(map(chr, codes))).replace(" ", ""))
    counts = fastwc.count_texts(known, tokens="words", kernel=kernel)
    assert set(counts) == set(regex.findall(r"[\p{L}\p{N}]", "".join(known)))


def test_long_runs_of_marks_have_their_usual_nfc():
    random = Random(1)
    marks = [chr(code) for code in range(0x3100) if unicodedata.combining(chr(code))]
    for _ in range(40):
        chosen = [*random.sample(marks, 5), "\u0f73", "\u0344"] * 100 + [*"a≠\u0bbe"]
        text = "u" + "".join(random.choices(chosen, k=1500))
        assert nfc(text) == unicodedata.normalize("NFC", text)


@both_paths
@pytest.mark.parametrize("options", [{"tokens": "words"}, {"fold": True}], ids=str)
def test_a_run_of_marks_that_would_take_minutes_to_sort_by_insertion(kernel, options):
    above, below = "\u0301" * 200_000, "\u0316" * 200_000
    counts = fastwc.count_texts([f"a{above}{below}"], kernel=kernel, **options)
    assert counts == {f"á{below}{above[1:]}": 1}


@pytest.mark.parametrize("cut", ["words", "graphemes"])
def test_the_pieces_of_a_span_have_its_tokens(cut):
    random, segment = Random(2), segments.segmenter(cut)
    for _ in range(500):
        span = b"".join(random.choices(random.sample(PIECES + samples.STRAYS, 6), k=30))
        pieces = segments.divide(cut, span, random.randint(1, 20))
        found = [token for piece in pieces for token in segment(oracle.to_text(piece))]
        assert found == [*segment(oracle.to_text(span))], span


@pytest.mark.parametrize("cut", ["words", "graphemes"])
@pytest.mark.parametrize(
    "options", [{}, {"ngram": 2}, {"by_file": True}, {"replace": ("a", "b")}], ids=str
)
def test_spans_of_many_pieces(write, cut, options):
    span = b"".join(Random(3).choices(PIECES, k=5000))
    path = write(b"elm\n%b oak %b\n%b" % (span, b"a,b" * 5000, span))
    options = options | samples.AS_THEY_ARE
    expected = fastwc.count(path, tokens=cut, kernel="python", **options)
    assert fastwc.count(path, tokens=cut, **options) == expected


@pytest.mark.parametrize("kernel", ["auto", "python"])
@pytest.mark.parametrize("repeats", [1, 2000])
def test_typesetting_makes_no_second_words(kernel, repeats):
    text = "of\xadfice,o\ufb03ce,\u200foffice\u200e,\u2067be\ufb05\u2069,e\xad\u0301," * repeats
    counts = fastwc.count_texts([text + " \xad"], tokens="words", kernel=kernel)
    assert counts == {"office": 3 * repeats, "best": repeats, "é": repeats}
