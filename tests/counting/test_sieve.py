"""A top k is proved by the sieve, or else comes from the full count. It is exact either way."""

import gzip
import json
from collections import Counter
from random import Random

import oracle
import pytest
import samples
from routes import KERNELS

import fastwc

ZIPF = samples.zipf_text(Random(1), 10_000)
PROVED, NOT_PROVED, NOT_TRIED = "sieve: proved exact", "sieve: not proved", None


@pytest.fixture
def verdict(write, told):
    """Check a top k against the oracle, and return what the sieve said."""

    def verdict(data, k=10, run=None, stored=None, **options):
        run = run or {"chunk_size": len(data) // 3 + 1}
        ranking = fastwc.top(write(stored or data), k, **options, **run)
        whole = oracle.count(data, **{n: v for n, v in options.items() if n != "min_count"})
        assert ranking == [pair for pair in whole[:k] if pair[1] >= options.get("min_count", 1)]
        assert ranking.tokens == sum(count for _, count in whole)
        log = told()
        assert (PROVED in log) != ("full count" in log)
        return next((said for said in (PROVED, NOT_PROVED) if said in log), NOT_TRIED)

    return verdict


@pytest.mark.parametrize("kernel", KERNELS[:-1])
@pytest.mark.parametrize("run", [{"chunk_size": 9000}, {"reduces": 2}, {"workers": 2}], ids=str)
def test_a_skewed_text_is_proved(verdict, kernel, run):
    assert verdict(ZIPF, run=run | {"kernel": kernel}) == PROVED


@pytest.mark.parametrize(
    "options",
    [
        {"field": "2"},
        {"pattern": r"w\d"},
        {"grep": ["w2"], "exclude_lines": ["w3$"]},
        {"stop_words": ["w1", "w3", "absent", "q" * 40]},
        {"min_count": 500},
    ],
    ids=str,
)
def test_rules_that_keep_spans_whole_are_proved(verdict, options):
    assert verdict(ZIPF, 3, **options) == PROVED


def test_lines_are_proved(verdict):
    assert verdict(ZIPF.replace(b" ", b" is a line\r\n"), tokens="lines") == PROVED


def test_a_json_column_is_proved(verdict):
    data = "\n".join(json.dumps({"text": line}) for line in ZIPF.decode().splitlines()).encode()
    assert verdict(data, column="text") == PROVED


def test_long_winners_with_a_common_prefix_are_proved(verdict):
    data = ZIPF.replace(b"w", "https://example.org/достопримечательности/".encode())
    assert verdict(data) == PROVED


def test_a_tie_among_candidates_at_the_kth_place_goes_by_bytes(verdict):
    assert verdict(b"oak elm ash yew\n" * 3000 + ZIPF, 2) == PROVED


@pytest.mark.parametrize(
    "options",
    [{"lower": True}, {"tokens": "words"}, {"replace": [("(?i)elm", "elm")]}, {"ngram": 2}],
    ids=str,
)
def test_rules_that_merge_keys_take_the_full_count(verdict, options):
    data = (b"oak " * 10 + b"elm " * 6 + b"Elm ELM elm, elm. " * 3 + b"\n") * 100
    assert verdict(data, 1, **options) == NOT_TRIED


def test_a_flat_distribution_goes_straight_to_the_full_count(verdict):
    assert verdict(b"\n".join(b"%d" % (n % 10_000) for n in range(30_000))) == NOT_TRIED


def test_fewer_than_k_tokens_take_the_full_count(verdict):
    assert verdict(b"elm oak elm\n" * 1000) == NOT_TRIED


def test_a_large_k_takes_the_full_count(verdict):
    assert verdict(ZIPF, 1000) == NOT_TRIED


def test_a_stream_takes_the_full_count(verdict):
    assert verdict(ZIPF, stored=gzip.compress(ZIPF)) == NOT_TRIED


@pytest.mark.parametrize("hidden", [b"ash", b"a" * 40], ids=["short", "long"])
@pytest.mark.parametrize(
    ("times", "said"),
    [(100, NOT_PROVED), (99, NOT_PROVED), (98, PROVED)],
    ids=["wins", "ties", "loses"],
)
def test_a_token_that_no_sample_sees(write, told, hidden, times, said):
    """It lies in one short stretch, between two of the places that are sampled."""
    blank = b" " * 100_000
    lines = [b"elm " * 50 + b"oak " * 99 + blank[:40_000], (hidden + b" ") * times, blank * 100]
    path = write(b"\n".join([*lines, b""]))
    counter = Counter({"oak": 99, "elm": 50, hidden.decode(): times})
    assert fastwc.top(path, 1, workers=1) == oracle.ranked(counter)[:1]
    assert said in told()


@pytest.mark.filterwarnings("ignore:.*not UTF-8")
@pytest.mark.parametrize("seed", range(3))
def test_random_distributions_are_exact(verdict, seed):
    random, verdicts = Random(seed), set()
    for _ in range(8):
        tokens = list(samples.vocabulary(random, random.choice([20, 2000])))
        weights = [rank ** -random.choice([0.5, 1.5]) for rank in range(1, len(tokens) + 1)]
        data = samples.BOM + b"\n".join(random.choices(tokens, weights, k=2000))
        verdicts.add(verdict(data, random.choice([1, 3, 40])))
    assert PROVED in verdicts


def test_a_proved_top_k_has_the_totals_of_the_whole_input(write, told):
    stats = fastwc.count([write(ZIPF), write("w1")], k=3, chunk_size=9000).stats()
    assert PROVED in told()
    assert stats == oracle.stats(ZIPF, b"w1") | {"distinct": 3, "hapaxes": 0}
