"""What short random texts do not reach: long lines, many characters, and matchers that give up."""

import re
import sys
from collections import Counter
from itertools import pairwise, product
from random import Random

import pytest
from regex_cases import lines_of, pcre2_window, to_bytes
from tight import before_guard, held_by

from _fastwc.count.table import Table
from _fastwc.cut.ngrams import Joiner
from _fastwc.cut.scan import Kernel, supported
from fastwc import FastwcWarning
from fastwc.regex import LineFilter, PatternCutter, Replacer, filtering

KERNEL = Kernel(supported()[0])
# PCRE2 gives up on this line after a million steps, and `re` needs a fraction of a second.
SLOW_PATTERN, SLOW_LINE = r"(?:a|aa)+$|\d+", b"a" * 29 + b"!7"


def cut(pattern, *blocks, kernel=KERNEL):
    table, cutter = Table(1), PatternCutter(pattern, (), False, kernel)
    for block in blocks:
        cutter.cut(before_guard(block), table)
    return held_by(table)


def cut_in_pairs(pattern, block):
    table = Table(1)
    joiner = Joiner(table, 2)
    PatternCutter(pattern, (), True, KERNEL).cut(block, joiner)
    joiner.ends()
    return held_by(table)


def found_by_re(pattern, *blocks):
    lines = [line for block in blocks for line in lines_of(block)]
    return Counter(to_bytes(match[0]) for line in lines for match in re.finditer(pattern, line))


def replaced(replacements, *tokens):
    table = Table(1)
    Replacer(replacements, KERNEL).before(table).take_tokens(list(tokens))
    return held_by(table)


@pytest.mark.parametrize("pattern", [r"\w+", r"\s\S", r"\b\d", "(?i)[k-s]", "(?i)ß|ſ|ǅ|İx?"])
def test_every_character_matches_as_in_re(pattern):
    codes = [*range(0xD800), *range(0xE000, 0x20000), *range(0x20000, sys.maxunicode + 1, 0xFF)]
    block = "".join(map(chr, codes)).encode()
    assert cut(pattern, block) == found_by_re(pattern, block)


def test_bytes_are_characters_or_stray_as_python_decodes_them():
    leads = b"\x80\xc1\xc2\xdf\xe0\xe1\xed\xef\xf0\xf1\xf4\xf5\xf8\xff"
    followers = b"a\x80\x8f\x90\x9f\xa0\xbf\xc2"
    block = b"\n".join(map(bytes, product(leads, followers, followers, followers)))
    for pattern in (".", r"[\udc80-\udcff]+"):
        assert cut(pattern, block) == found_by_re(pattern, block)
    for end in range(1, 4):
        assert cut(".", "😀".encode()[:end]) == Counter(bytes([b]) for b in "😀".encode()[:end])


@pytest.mark.parametrize("name", supported())
@pytest.mark.parametrize("pattern", [r"\w+", r"\d{3,}", r"[^a]+", r"[а-я]+", r"[\x7f-\xff]+"])
def test_runs_cross_masks_and_batches(name, pattern):
    random = Random(1)
    pieces = [*"a1 ж\x7f\xe9\n", "1" * 63, "a" * 130, "a " * 700]
    block = "".join(random.choices(pieces, [30] * 7 + [3, 3, 1], k=4000)).encode()
    assert cut(pattern, block, kernel=Kernel(name)) == found_by_re(pattern, block)


def test_a_long_line_is_split_only_between_runs():
    words = [("é" if n % 3 else "e") * (n % 50 + 1) for n in range(40_000)]
    block = " ".join(words).encode() + b"\n"
    assert cut_in_pairs(r"\w+", block) == Counter(" ".join(p).encode() for p in pairwise(words))


@pytest.mark.parametrize("pattern", [r"^\w", r"\w$", r"\d\w+\d", r"(?<!\d)\d\b"])
def test_pcre2_takes_a_long_line_in_windows(pcre2, pattern):
    block = b"1" + b"x" * 5000 + b"2 " + b"y " * 600_000 + b"3\r\n" + b"z " * 5000 + b"4"
    assert cut(pattern, block) == found_by_re(pattern, block)


def test_the_end_of_a_window_is_not_the_end_of_a_line(pcre2):
    for window in range(1, 12):
        with pcre2_window(window):
            assert LineFilter("$(?<!..)", True, KERNEL)(b"elm\r\noak\r\nash\nfir\r" * 9) == b""


@pytest.mark.parametrize("form", ["%s", "(?i)%s", r"\b(?:%s)\b"])
def test_five_thousand_phrases(form):
    random = Random(2)
    words = ["".join(random.choices("abcdéж", k=random.randint(2, 4))) for _ in range(300)]
    pattern = form % "|".join(" ".join(random.choices(words, k=2)) for _ in range(5000))
    lines = [" ".join(random.choices(words, k=6)) for _ in range(150)]
    block = "\n".join([*lines, *map(str.upper, lines[:50])]).encode()
    assert cut(pattern, block) == found_by_re(pattern, block) != {}


def test_a_pattern_may_tell_more_characters_apart_than_a_byte_can():
    characters = [chr(0x4E00 + n) for n in range(200)]
    pattern = "(?:" + "|".join(f"{character}x" for character in characters) + r")\d"
    blocks = ["".join(f"{c}x1 {c}y " for c in characters[:n]).encode() for n in (100, 200, 3)]
    assert cut(pattern, *blocks) == found_by_re(pattern, *blocks)


@pytest.mark.parametrize(
    ("pattern", "line"), [(" ?[bB][^a-z]{0,2}", b"cbbb"), ("b+(?:c)?+b", b"cbbb")]
)
def test_matches_that_pcre2_is_known_to_lose(pattern, line):
    assert cut(pattern, line) == found_by_re(pattern, line) != {}


def test_when_pcre2_gives_up_each_token_still_counts_once(pcre2):
    block = b"1 2\n" * 1000 + SLOW_LINE + b" 8\n3 4\n"
    with pytest.warns(FastwcWarning, match=re.escape(f"'{SLOW_PATTERN}' backtracks")):
        assert cut(SLOW_PATTERN, block) == {b"1": 1000, b"2": 1000} | Counter(b"7 8 3 4".split())
        assert cut_in_pairs(SLOW_PATTERN, block) == {b"1 2": 1000, b"7 8": 1, b"3 4": 1}


def test_when_pcre2_gives_up_lines_and_replacements_are_still_found(pcre2):
    with pytest.warns(FastwcWarning, match="backtracks"):
        assert LineFilter(SLOW_PATTERN, True, KERNEL)(b"x\n" + SLOW_LINE) == SLOW_LINE + b"\n"
        assert LineFilter(SLOW_PATTERN, False, KERNEL)(b"x\n" + SLOW_LINE) == b"x\n"
        assert replaced([(SLOW_PATTERN, "N")], SLOW_LINE) == {SLOW_LINE[:-1] + b"N": 1}


@pytest.mark.filterwarnings("ignore:the pattern")
def test_a_match_that_outgrows_the_stack_of_pcre2_is_found(pcre2):
    line = b"ab" * 400_000 + b"c"
    assert cut("(?:a|b|xy)+c", line) == {line: 1}


def test_re_sees_only_the_lines_with_a_needed_phrase(monkeypatch):
    seen = []
    monkeypatch.setattr(filtering, "split_lines", lambda block: seen.append(block) or [])
    LineFilter(r"(\w)\1 (elm|oak)", True, KERNEL)(b"aa ash\nab elm\n\nbb oak\nfir\n")
    assert seen == [b"ab elm\nbb oak\n"]


def test_an_empty_line_does_not_merge_with_a_return_before_it():
    assert lines_of(LineFilter("x", False, KERNEL)(b"a\rx\n\nb\n")) == ["a", "", "b"]


def test_stray_bytes_that_one_replacement_joins_are_stray_for_the_next():
    assert replaced([("-", ""), ("é", "E")], b"\xc3-\xa9", "é-".encode()) == {
        "é".encode(): 1,
        b"E": 1,
    }


def test_replacements_may_be_far_longer_than_their_matches():
    template = r"\g<0>" * 40 + "-" * 100
    wanted = (b"1" * 40 + b"-" * 100 + b" ") * 2000
    assert replaced([(r"\d+", template)], b"1 " * 2000) == {wanted: 1}


@pytest.mark.parametrize(
    "pattern",
    [
        *[r"\d+\.\d+\.\d+", r"\b\d\d:\d+\b", r"\d{3}", r"(?i)\d+x\d+$", r"^[\da-f]{70,}"],
        *[r"\d\d+?\.\B", r"(?<=7)\d{3}", r"\d\d\d(?=\. )", r"(\d)é(\d)|\.\d\d"],
    ],
)
def test_patterns_for_numbers_match_in_runs_of_any_length_and_place(pattern):
    random = Random(5)
    pieces = [*"0123456789" * 3, *"...::xXaé٣_ \n\r", "1" * 80]
    mixed = "".join(random.choices(pieces, k=20_000))
    sparse = "".join(" " * random.randrange(16_350, 16_390) + "10:20.30.40x5\n" for _ in range(60))
    blocks = [text.encode() for text in (mixed, sparse, "12.3" * 9000 + " 4:56:7 8.9.0")]
    assert cut(pattern, *blocks) == found_by_re(pattern, *blocks) != {}
    line = "".join(mixed.split())
    assert replaced([(pattern, r"<\g<0>>")], line.encode()) == {
        re.sub(pattern, r"<\g<0>>", line).encode(): 1
    }
