import unicodedata
from itertools import product
from pathlib import Path
from random import Random

import oracle
import pytest
from routes import both_paths

import fastwc

UNICODE_TESTS = Path(__file__).parents[3] / "shared" / "WordBreakTest-15.1.0.txt"
# One long-assigned character of each class that the rules for words and graphemes name.
CLASSES = "aéא1٣ア_.,:\"'山-\u0308\u093e\u200d\u00ad\u0600😀🇫\u1100\u1161\u11a8가\x01"


def words_in_order(text, kernel):
    """The words of a line are its one longest n-gram."""
    length = fastwc.count_texts([text], tokens="words", kernel=kernel).total()
    longest = fastwc.count_texts([text], tokens="words", kernel=kernel, ngram=max(length, 1))
    return [word for ngram in longest for word in ngram.split(" ")]


def unicode_cases():
    """Yield each test without white space, and its words in NFC, without their soft hyphens."""
    for line in UNICODE_TESTS.read_text("utf-8").splitlines():
        segments = line.partition("#")[0].replace("×", "").split("÷")[1:-1]
        pieces = ["".join(chr(int(code, 16)) for code in segment.split()) for segment in segments]
        text = "".join(pieces)
        if text.split() == [text] and "’" not in text:
            pieces = [unicodedata.normalize("NFC", piece.replace("\xad", "")) for piece in pieces]
            yield text, [p for p in pieces if any(unicodedata.category(c)[0] in "LN" for c in p)]


@pytest.mark.skipif(not UNICODE_TESTS.exists(), reason=f"needs ../shared/{UNICODE_TESTS.name}")
@pytest.mark.filterwarnings("ignore:0 of 1 line gave a token")  # Some cases have no word.
@both_paths
def test_words_pass_the_tests_of_unicode(kernel):
    cases = list(unicode_cases())
    assert len(cases) > 1300
    failed = {text for text, words in cases if words_in_order(text, kernel) != words}
    # Newer Unicode data no longer counts U+2701 as a pictograph.
    assert failed <= {"a\u200d\u2701"}


@both_paths
@pytest.mark.parametrize("tokens", ["words", "graphemes"])
def test_every_class_of_character_beside_every_other(kernel, tokens):
    random = Random(1)
    spans = [*map("".join, product(CLASSES, repeat=2))]
    spans += ["".join(random.choices(CLASSES, k=random.randint(3, 6))) for _ in range(2000)]
    counts = fastwc.count_texts(spans, tokens=tokens, kernel=kernel)
    assert counts == dict(oracle.count("\n".join(spans).encode(), tokens=tokens))
