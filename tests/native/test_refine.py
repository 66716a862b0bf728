"""Refining spans into tokens, and joining tokens into n-grams."""

from collections import Counter
from functools import cache
from itertools import product, takewhile
from random import Random

import oracle
import pytest
import samples
from tight import PLACES, held_by, on_heap, to_pairs, to_rows

from _fastwc.count.table import Table
from _fastwc.cut.ascii import AsciiCutter, Lowercaser
from _fastwc.cut.filters import Dropper, DropRule
from _fastwc.cut.lexicon import Lexicon
from _fastwc.cut.ngrams import Joiner
from _fastwc.cut.refine import Refiner
from fastwc.tokens.rule import make_rule
from fastwc.tokens.segments import batch_segmenter

RULES = [
    {"tokens": "words"},
    {"tokens": "words", "lower": True, "stop_words": ["the", "of", "ель", "unselfconsciousness"]},
    {"tokens": "graphemes", "stop_words": ["e"]},
    {"lower": True, "min_length": 3},
    {"replace": [("[aeiou]", "")]},
]


def refiner_for(options, in_python=None):
    rule = make_rule(**options)
    segment = batch_segmenter(rule.cut)
    return Refiner(rule, in_python or (lambda span: oracle.line_tokens(span, **options)), segment)


def assert_refined(refiner, spans, options, place=on_heap):
    rows = to_rows([(span, n) for n, span in enumerate(spans, 1)], place)
    assert to_pairs(refiner.refine_rows(rows)) == [
        (oracle.to_bytes(token), n)
        for n, span in enumerate(spans, 1)
        for token in oracle.line_tokens(oracle.to_text(span), **options)
        if token is not None
    ]


def no_python(span):
    raise AssertionError(f"{span!r} was left to Python")


@pytest.mark.parametrize("place", PLACES)
@pytest.mark.parametrize("options", RULES, ids=str)
def test_tokens_take_the_counts_of_their_spans(options, place):
    spans = list(oracle.in_block(samples.prose(Random(1), 300) + samples.raw_text(Random(1))))
    spans += [word.encode() for word in samples.WORDS if " " not in word]
    assert_refined(refiner_for(options), spans, options, place)


@pytest.mark.parametrize("options", RULES[:4], ids=str)
def test_valid_spans_need_no_call_of_their_own(options):
    spans = [word.encode() for word in samples.WORDS if " " not in word] * 20
    spans += ["\u0301a".encode(), "Σ".encode(), "aΣ".encode(), "Σa".encode(), "aΣ.b-aΣ".encode()]
    assert_refined(refiner_for(options, no_python), spans, options)


@pytest.mark.parametrize("options", RULES[:4], ids=str)
def test_spans_with_stray_bytes_need_no_call_of_their_own(options):
    strays = [b"\xff", b"\xc3", b"\xb0", b"\xe2\x80"]
    characters = [text.encode() for text in ("A", "'", "é", "\u0301", "\xad", "\uff9e", "🇩")]
    spans = [b"".join(parts) for parts in product(strays + characters, repeat=3)]
    assert_refined(refiner_for(options, no_python), spans, options)


def words_by_kernel(kernel, data, place=on_heap, lower=True):
    """Return the words that the kernel finishes, and the spans that it sets aside."""
    tokens, aside = Table(7), Table(7)
    AsciiCutter(kernel, True, lower, aside).cut(place(data), tokens)
    return held_by(tokens), held_by(aside)


@pytest.mark.parametrize("lower", [False, True])
def test_the_kernel_cuts_and_folds_ascii_words(kernel, lower):
    spans = [bytes(span) for span in product(b"aZ1_", range(128), b"aZ1_")]
    spans += [bytes(span) for span in product(b'A1_.:,-"', repeat=4)]
    spans += [bytes(span) for span in product(b"b1_.", b"'", b"b1_", b"'.", b"b1")]
    expected = oracle.in_block(data := b" ".join(spans), tokens="words", lower=lower)
    assert words_by_kernel(kernel, data, lower=lower) == (expected, {})


@pytest.mark.parametrize("place", PLACES)
@pytest.mark.parametrize("word", [b"a.b", b"1,2", b"x:y", b"_a_", b"___", b"a.", b"1,a", b"a..b"])
def test_a_word_may_lie_across_the_edge_of_a_window(kernel, word, place):
    for before, filler, after in product(range(58, 67), [b" ", b"-"], [b"", b" z"]):
        data = filler * before + word + after
        assert words_by_kernel(kernel, data, place)[0] == oracle.in_block(data, tokens="words")


@cache
def lower_words(data):
    """The oracle is slow, and each kernel and place asks it the same."""
    return oracle.in_block(data, tokens="words", lower=True)


@pytest.mark.parametrize("place", PLACES)
def test_every_span_is_either_finished_or_set_aside_whole(kernel, place):
    random = Random(5)
    for make in [samples.prose, samples.raw_text] * 15:
        data = make(random, random.choice([3, 60, 6000]))
        tokens, aside = words_by_kernel(kernel, data, place)
        assert all(token.isascii() for token in tokens)
        later = b" ".join(sorted(Counter(aside).elements()))
        assert Counter(tokens) + lower_words(later) == lower_words(data)


@pytest.mark.parametrize("place", PLACES)
def test_the_spans_of_another_cutter_are_folded_or_set_aside(kernel, place):
    lines = [word.encode() + b" X" * n for word in samples.WORDS for n in (0, 9, 40)]
    for some in (lines, [line for line in lines if line.isascii()]):
        tokens, aside = Table(7), Table(7)
        kernel.cut_lines(place(b"\n".join(some)), Lowercaser(kernel, tokens, aside))
        assert held_by(tokens) == Counter(line.lower() for line in some if line.isascii())
        assert held_by(aside) == Counter(line for line in some if not line.isascii())


@pytest.mark.parametrize("min_length", [0, 1, 2, 3, 5, 16, 1 << 70])
@pytest.mark.parametrize("stop_words", [[], ["of", "ель", "\udcff", "q" * 17]], ids=len)
def test_lengths_are_in_characters_and_a_stray_byte_is_one(stop_words, min_length):
    random = Random(6)
    pieces = [b"q", b"of", "ель".encode(), "😀".encode(), b"\xe2\x82", b"q" * 17, *samples.STRAYS]
    tokens = Counter(b"".join(random.choices(pieces, k=random.randint(0, 4))) for _ in range(900))
    texts = {token: oracle.to_text(token) for token in tokens}
    kept = {
        t: tokens[t]
        for t, text in texts.items()
        if len(text) >= min_length and text not in stop_words
    }
    rule, table = DropRule(stop_words, min_length), Table(7)
    Dropper(rule, table).take_tokens(list(tokens.elements()))
    assert held_by(table) == dict(to_pairs(rule.kept(to_rows(tokens.items(), PLACES[1])))) == kept


def test_a_line_end_is_seen_anywhere_in_a_gap_of_any_size(kernel):
    for size in (1, 2, 55, 56, 57, 58, 112, 113, 200):
        for at in range(size):
            gap = b" " * at + b"\n" + b" " * (size - at - 1)
            table = Table(7)
            kernel.cut_spaces(on_heap(b"a b" + gap + b"c" + b" " * size + b"d"), Joiner(table, 2))
            assert held_by(table) == {b"a b": 1, b"c d": 1}


def test_an_error_in_python_reaches_the_caller():
    with pytest.raises(AssertionError, match="left to Python"):
        refiner_for({"replace": [("e", "")]}, no_python).refine_rows(to_rows([(b"elm", 1)]))


@pytest.mark.parametrize("place", PLACES)
@pytest.mark.parametrize("options", [{}, *RULES], ids=str)
def test_ngrams_equal_the_oracle(kernel, options, place):
    random = Random(2)
    for _ in range(8):
        data, n = random.choice([samples.prose, samples.raw_text])(random), random.randint(2, 4)
        table = Table(7)
        sink = Joiner(table, n)
        if options:
            sink = Lexicon(refiner_for(options), sink, 7, random.choice([0, 1 << 20]))
        for block in random.choice([[data], data.splitlines(keepends=True)]):
            kernel.cut_spaces(place(block), sink)
        assert held_by(table) == oracle.in_block(data, ngram=n, **options), data


@pytest.mark.parametrize("n", [2, 3, 63, 64])
def test_a_line_may_go_on_over_many_blocks_and_batches(kernel, n):
    random, table = Random(n), Table(7)
    tokens = [b"%d" % random.randrange(9) * random.choice([1, 1, 16, 17, 500]) for _ in range(1500)]
    joiner = Joiner(table, n)
    for start in range(0, len(tokens), 700):
        kernel.cut_spaces(on_heap(b" ".join(tokens[start : start + 700]) + b" "), joiner)
    assert joiner.ends() == (tokens[: n - 1], tokens[1 - n :], False)
    assert held_by(table) == oracle.in_block(b" ".join(tokens), ngram=n)


def test_the_ends_stop_at_a_break():
    for tokens in product([b"elm", b"", None], repeat=5):
        table = Table(7)
        joiner = Joiner(table, 3)
        joiner.take_tokens(list(tokens))
        head, tail = ([*takewhile(lambda t: t is not None, tokens[::s])][:2] for s in (1, -1))
        assert joiner.ends() == (head, tail[::-1], None in tokens)
        windows = [tokens[n : n + 3] for n in range(3)]
        assert held_by(table) == Counter(b" ".join(w) for w in windows if None not in w)


@pytest.mark.parametrize("n", [0, 1, 65])
def test_n_is_from_2_to_64(n):
    with pytest.raises(ValueError, match="from 2 to 64"):
        Joiner(Table(7), n)
