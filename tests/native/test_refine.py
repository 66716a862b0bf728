"""Refining spans into tokens, and joining tokens into n-grams."""

from collections import Counter
from itertools import product, takewhile
from random import Random
from types import SimpleNamespace

import oracle
import pytest
import samples
from tight import PLACES, held_by, on_heap, to_pairs, to_rows

from fastwc._native.ngrams import Joiner
from fastwc._native.refine import Refiner
from fastwc._native.table import Table

RULES = [
    {"tokens": "words"},
    {"tokens": "words", "lower": True, "stop_words": ["the", "of", "ель", "unselfconsciousness"]},
    {"tokens": "graphemes", "stop_words": ["e"]},
    {"lower": True, "min_length": 3},
    {"replace": [("[aeiou]", "")]},
]


def refiner_for(options, in_python=None):
    rule = {"replace": (), "lower": False, "stop_words": (), "min_length": 0, **options}
    rule = SimpleNamespace(cut=rule.pop("tokens", "space"), **rule)
    return Refiner(rule, in_python or (lambda span: oracle.line_tokens(span, **options)))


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


def test_ascii_words_are_cut_and_folded_without_python():
    options = {"tokens": "words", "lower": True}
    any_byte = [byte for byte in range(128) if not chr(byte).isspace()]
    spans = [bytes(span) for span in product(b"aZ1_", any_byte, b"aZ1_")]
    spans += [bytes(span) for span in product(b'A1_.:,-"', repeat=4)]
    spans += [bytes(span) for span in product(b"b1_.", b"'", b"b1_", b"'.", b"b1")]
    assert_refined(refiner_for(options, no_python), spans, options)


def test_an_error_in_python_reaches_the_caller():
    with pytest.raises(AssertionError, match="left to Python"):
        refiner_for({"lower": True}, no_python).refine_rows(to_rows([("é".encode(), 1)]))


@pytest.mark.parametrize("place", PLACES)
@pytest.mark.parametrize("options", [{}, *RULES], ids=str)
def test_ngrams_equal_the_oracle(kernel, options, place):
    random = Random(2)
    for _ in range(8):
        data, n = random.choice([samples.prose, samples.raw_text])(random), random.randint(2, 4)
        table = Table(7)
        joiner = Joiner(table, n, refiner_for(options) if options else None, 7)
        for block in data.splitlines(keepends=True):
            kernel.cut_spaces(place(block), joiner)
            if random.random() < 0.3:
                joiner.forget()
        joiner.ends()
        assert held_by(table) == oracle.in_block(data, ngram=n, **options), data


@pytest.mark.parametrize("n", [2, 3, 63, 64])
def test_a_line_may_go_on_over_many_blocks_and_batches(kernel, n):
    random, table = Random(n), Table(7)
    tokens = [b"%d" % random.randrange(9) * random.choice([1, 1, 16, 17, 500]) for _ in range(1500)]
    joiner = Joiner(table, n, None, 7)
    for start in range(0, len(tokens), 700):
        kernel.cut_spaces(on_heap(b" ".join(tokens[start : start + 700]) + b" "), joiner)
    assert joiner.ends() == (tokens[: n - 1], tokens[1 - n :], False)
    assert held_by(table) == oracle.in_block(b" ".join(tokens), ngram=n)


def test_the_ends_stop_at_a_break():
    for tokens in product([b"elm", b"", None], repeat=5):
        table = Table(7)
        joiner = Joiner(table, 3, None, 7)
        joiner.take_tokens(list(tokens))
        head, tail = ([*takewhile(lambda t: t is not None, tokens[::s])][:2] for s in (1, -1))
        assert joiner.ends() == (head, tail[::-1], None in tokens)
        windows = [tokens[n : n + 3] for n in range(3)]
        assert held_by(table) == Counter(b" ".join(w) for w in windows if None not in w)


@pytest.mark.parametrize("n", [0, 1, 65])
def test_n_is_from_2_to_64(n):
    with pytest.raises(ValueError, match="from 2 to 64"):
        Joiner(Table(7), n, None, 7)
