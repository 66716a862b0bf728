"""A top k is proved by the sieve, or else comes from a second pass or the full count."""

import json
import lzma
import re
from collections import Counter
from random import Random

import oracle
import pyarrow as pa
import pytest
import samples
from pyarrow import parquet
from routes import KERNELS, ignoring_warnings, sweep

import fastwc
from fastwc.counting import plan
from fastwc.counting.native import sieve

ZIPF = samples.zipf_text(Random(1), 10_000)
PROVED, NOT_PROVED, NOT_TRIED = "sieve: proved exact", "sieve: not proved", None
native_kernels = pytest.mark.parametrize("kernel", [KERNELS[0], *sweep(*KERNELS[1:-1])])


@pytest.fixture
def verdict(write, told):
    """Check a top k against the oracle, and return what the sieve said."""

    def verdict(data, k=10, run=None, stored=None, **options):
        run = run or {"chunk_size": len(data) // 3 + 1}
        ranking = fastwc.top(write(stored or data), k, **samples.AS_THEY_ARE, **options, **run)
        whole = oracle.count(data, **{n: v for n, v in options.items() if n != "min_count"})
        assert ranking == [pair for pair in whole[:k] if pair[1] >= options.get("min_count", 1)]
        assert ranking.tokens == sum(count for _, count in whole)
        log = told()
        assert [PROVED in log, "second pass" in log, "full count" in log].count(True) == 1
        return next((said for said in (PROVED, NOT_PROVED) if said in log), NOT_TRIED)

    return verdict


@native_kernels
@pytest.mark.parametrize(
    "options", [{}, {"lower": True}, {"tokens": "words"}, {"ngram": 2}], ids=str
)
@pytest.mark.parametrize(
    ("rare", "is_few"), [(b"%020d", False), (b"%d_is_a_long_token", True)], ids=["alike", "unlike"]
)
def test_few_candidates_do_unless_many_long_tokens_start_alike(
    verdict, monkeypatch, kernel, options, rare, is_few
):
    sizes, make = [], sieve.Sieve
    monkeypatch.setattr(sieve, "Sieve", lambda *spec: sizes.append(len(spec[1])) or make(*spec))
    lines = (b"elm oak ash fir\n%b %b\n" % (rare % n, rare % (n + 1)) for n in range(400))
    data = b"".join(lines) + b"".join(b"%b x\n" % (rare % n) for n in range(400, 440))
    assert verdict(data, 3, {"kernel": kernel, "chunk_size": 9000}, **options) == PROVED
    assert (sizes[-1] <= 32) == is_few


@native_kernels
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


@native_kernels
@pytest.mark.parametrize(
    "options",
    [
        {"lower": True},
        {"tokens": "words"},
        {"tokens": "words", "lower": True, "stop_words": ["oak", "ель"], "min_length": 2},
        {"min_length": 4},
        {"ngram": 2},
        {"ngram": 3, "tokens": "words", "lower": True, "stop_words": ["w2"]},
        {"field": "1", "lower": True},
        {"pattern": r"\w+", "lower": True, "min_length": 3},
    ],
    ids=str,
)
def test_rules_that_merge_or_drop_spans_are_proved(verdict, kernel, options):
    line = "Oak " * 10 + "elm " * 6 + "Elm ELM elm, elm. ЕЛЬ ель, " * 3 + "\n"
    assert (
        verdict(line.encode() * 300 + ZIPF, 2, {"chunk_size": 999, "kernel": kernel}, **options)
        == PROVED
    )


@native_kernels
@pytest.mark.parametrize("tokens", ["space", "words"])
@pytest.mark.parametrize(
    ("text", "winner"),
    [
        pytest.param("oak " * 10 + "elm " * 6 + "Elm ELM " * 3, "elm", id="spellings"),
        pytest.param("elm " * 10 + "oak " * 6 + "OA\u212a " * 6, "oak", id="kelvin-sign"),
        pytest.param(
            "elm " * 10 + "i\u0307 " * 6 + "\u0130 " * 6, "i\u0307", id="dotted-capital-i"
        ),
        pytest.param("elm " * 10 + "ash " * 6 + "ash\u0301 " * 6, "elm", id="combining-mark"),
        pytest.param("elm " * 10 + "ash\xa0ASH\u3000" * 6, "ash", id="wide-spaces"),
    ],
)
def test_what_is_set_aside_is_added_before_the_proof(write, told, kernel, tokens, text, winner):
    data = (text + "\n").encode() * 50
    ranking = fastwc.top(write(data), 1, tokens=tokens, lower=True, chunk_size=700, kernel=kernel)
    assert ranking == oracle.count(data, k=1, tokens=tokens, lower=True)
    assert ranking[0][0] == winner and PROVED in told()


def test_a_parquet_column_is_proved(tmp_path, told):
    table = pa.table({"text": ZIPF.decode().splitlines()})
    parquet.write_table(table, path := tmp_path / "text.parquet", row_group_size=100)
    assert fastwc.top(path, 5, column="text", chunk_size=9000) == oracle.count(ZIPF, k=5)
    assert PROVED in told()


def test_graphemes_take_the_full_count(verdict):
    assert verdict(ZIPF, tokens="graphemes") == NOT_TRIED


def test_fewer_than_k_tokens_are_proved_to_be_all(verdict):
    assert verdict(b"elm oak elm\n" * 1000) == PROVED


def test_the_sieve_grows_with_k(verdict):
    counts = {b"w%d" % rank: 30_000 // rank for rank in range(1, 30_001)}
    tokens = list(Counter(counts).elements())
    Random(1).shuffle(tokens)
    assert verdict(b" ".join(tokens), 1000) == PROVED


def with_hidden(hidden):
    """Lay a text in one short stretch, between two of the places that are sampled."""
    blank = b" " * 100_000
    return b"\n".join([b"elm " * 50 + b"oak " * 99 + blank[:40_000], hidden, blank * 100, b""])


@native_kernels
@pytest.mark.parametrize("hidden", [b"ash", b"a" * 40, b"yew"], ids=["short", "long", "later"])
@pytest.mark.parametrize(
    ("times", "said"),
    [(100, NOT_PROVED), (99, NOT_PROVED), (98, PROVED)],
    ids=["wins", "ties", "loses"],
)
def test_a_token_that_no_sample_sees(write, told, kernel, hidden, times, said):
    ranking = fastwc.top(write(with_hidden((hidden + b" ") * times)), 1, reduces=2, kernel=kernel)
    counter = Counter({"oak": 99, "elm": 50, hidden.decode(): times})
    assert (ranking, ranking.tokens) == (oracle.ranked(counter)[:1], counter.total())
    assert said in told()


@pytest.mark.parametrize(
    ("hidden", "options"),
    [
        ("ash Ash a\u017fh ÄSH äsh " * 60, {"lower": True}),
        ("ask ASK, as\u212a " * 34, {"tokens": "words", "lower": True, "stop_words": ["elm"]}),
        ("ash yew " * 100, {"ngram": 2, "chunk_size": 140_700 // 7}),
        ("ash " * 120, {"min_count": 110}),
    ],
    ids=["spellings", "words", "ngrams", "min-count"],
)
@pytest.mark.parametrize("k", [1, 2])
@pytest.mark.sweep
def test_a_second_pass_adds_up_the_spellings_of_a_hidden_winner(
    verdict, tmp_path, hidden, options, k
):
    options = dict(options)
    run = {"chunk_size": options.pop("chunk_size", 3_000_000), "checkpoint": tmp_path / "kept"}
    assert verdict(with_hidden(hidden.encode()), k, run, **options) == NOT_PROVED


@native_kernels
@pytest.mark.parametrize("seed", range(3))
@ignoring_warnings
def test_a_sieve_with_few_candidates_and_buckets_is_exact(verdict, monkeypatch, kernel, seed):
    """With such a sieve, any rule meets failed proofs, ties, and seams in both passes."""
    monkeypatch.setattr(sieve, "_SIZES", [(12, 3)])
    monkeypatch.setattr(sieve, "MOST_CANDIDATES", 12)
    monkeypatch.setattr(sieve, "_PROOF_MARGIN", 0)
    random, verdicts = Random(seed), set()
    for _ in range(25):
        options = {n: v for n, v in samples.options(random).items() if n != "k"}
        run = {"chunk_size": random.choice([97, 500, 10_000]), "kernel": kernel}
        verdicts.add(verdict(samples.prose(random, 300), random.randint(1, 5), run, **options))
    assert NOT_PROVED in verdicts


def with_repeats(times):
    """Return records of words that occur once, among which some phrases of 13 words recur."""
    texts = [" ".join(f"w{n}.{place}" for place in range(40)) for n in range(3000)]
    for number, count in enumerate(times):
        texts += ["\n".join(f"p{number}.{place}" for place in range(13))] * count
    return b"".join(json.dumps({"text": text}).encode() + b"\n" for text in texts)


@pytest.mark.parametrize(
    "times",
    [[300, 200, 190], [400, 300, 30], [90, 80, 60, 2], []],
    ids=str,
)
def test_long_ngrams_that_no_sample_shows_are_found(write, told, monkeypatch, times):
    monkeypatch.setattr(sieve, "sample", lambda *_, **__: iter(()))
    options = {"column": "text", "ngram": 13, "ngram_within": "document"}
    ranking = fastwc.top(write(with_repeats(times)), 3, chunk_size=300_000, **options)
    phrases = [" ".join(f"p{number}.{place}" for place in range(13)) for number in range(3)]
    rare = [(" ".join(f"w0.{n + place}" for place in range(13)), 1) for n in (0, 1, 10)]
    assert ranking == ([*zip(phrases, times, strict=False)] or rare)
    assert ranking.tokens == 3000 * 28 + sum(times)
    log = told()
    assert log.count("second pass") == 1
    assert bool(times) == bool(re.search(r"; [0-9]{1,3} of 65,536 bucket counters stay open", log))


@pytest.mark.parametrize("guess", [2, 50, 51, 1000])
def test_a_guess_that_is_too_high_costs_only_a_third_pass(write, told, monkeypatch, guess):
    monkeypatch.setattr(sieve, "sample", lambda *_, **__: iter(()))
    monkeypatch.setattr(sieve, "_guess_place", lambda *_: guess)
    data = b"oak ash\n" * 70 + b"yew fir\n" * 50 + b"elm fir\n" * 50 + b"ash elm\n" * 49
    ranking = fastwc.top(write(data), 2, ngram=2, chunk_size=500)
    assert ranking == [("oak ash", 70), ("elm fir", 50)]
    assert told().count("second pass") == (2 if guess > 50 else 1)


@pytest.mark.parametrize("within", ["paragraph", "document"])
def test_ngrams_across_lines_are_proved(write, told, within):
    data = (b"elm\noak\n\n" * 300 + ZIPF) * 2
    ranking = fastwc.top(write(data), 1, ngram=2, ngram_within=within, chunk_size=9000)
    assert ranking == [("elm oak", 600)]
    assert "second pass" not in (log := told()) and PROVED in log


def test_a_flat_distribution_goes_straight_to_the_full_count(verdict):
    assert verdict(b"\n".join(b"%d" % (n % 60_000) for n in range(120_000))) == NOT_TRIED


def test_a_slow_codec_has_the_sieve_only_for_the_commonest_words(verdict):
    assert verdict(ZIPF, 11, stored=lzma.compress(ZIPF, preset=0)) == NOT_TRIED


@pytest.mark.parametrize("seed", range(3))
@ignoring_warnings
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
    whole = oracle.stats(ZIPF, b"w1")
    assert stats == {name: whole[name] for name in ("bytes", "lines", "tokens")}


@pytest.mark.parametrize("options", [{}, {"ngram": 2}, {"field": "2"}], ids=str)
def test_chunks_that_get_smaller_count_each_token_once(write, told, monkeypatch, options):
    monkeypatch.setattr(plan, "_LEAST_SIEVE_CHUNK", 1)
    data = b"elm oak elm ash\n" * 5000 + ZIPF
    ranking, whole = fastwc.top(write(data), 1, workers=2, **options), oracle.count(data, **options)
    assert (ranking, ranking.tokens) == (whole[:1], sum(count for _, count in whole))
    assert "sieve: 8 tasks" in told()
