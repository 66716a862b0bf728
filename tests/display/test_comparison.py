import json
import math
import pickle
import random
from collections import Counter
from decimal import Decimal

import pytest
from scipy.stats import chi2_contingency

import fastwc


def counts_of(counter, **options):
    return fastwc.count_texts([" ".join(Counter(counter).elements())], **options)


def by_scipy(a, b):
    """Return every token that has a greater share in `a`, with its figures."""
    found = {}
    for token in a:
        if a[token] * b.total() > b[token] * a.total():
            cells = [[a[token], b[token]], [a.total() - a[token], b.total() - b[token]]]
            g2 = chi2_contingency(cells, correction=False, lambda_="log-likelihood").statistic
            ratio = (a[token] / a.total()) / ((b[token] or 0.5) / b.total())
            found[token] = (a[token], b[token], g2, math.log2(ratio))
    return found


@pytest.mark.parametrize("seed", range(6))
def test_the_figures_are_those_of_scipys_g_test(seed):
    draw = random.Random(seed)
    a, b = (
        Counter(f"w{int(draw.paretovariate(shape))}" for _ in range(draw.randrange(5, 3000)))
        for shape in (0.5, 0.8)
    )
    # Reducers leave the vocabulary in several pieces, whose leaders have to be merged.
    counts_a, counts_b = counts_of(a, reduces=1 + seed), counts_of(b)
    found, expected = counts_a.compare(counts_b, k=10**6), by_scipy(a, b)
    assert {token for token, *_ in found} == set(expected)
    for token, *figures in found:
        assert figures == pytest.approx(expected[token], rel=1e-9, abs=1e-9)
    assert found == sorted(found, key=lambda row: (-row.g2, -row.count_a, row.token))
    for k in (0, 1, 7, 30):
        assert counts_a.compare(counts_b, k=k) == found[:k]
    frequent = [row for row in found if row.count_a >= 3]
    assert counts_a.compare(counts_b, k=5, min_count=3) == frequent[:5]


def test_a_winner_deep_in_a_large_vocabulary_is_found():
    shared = " ".join(f"w{n}" for n in range(150_000))
    a, b = fastwc.count_texts([shared, "zebra"]), fastwc.count_texts([shared])
    assert [row[:3] for row in a.compare(b)] == [("zebra", 1, 0)]


def test_totals_in_the_trillions_lose_no_digits():
    a, b = counts_of({"elm": 1, "oak": 2}), counts_of({"oak": 1})
    many = counts_of({"oak": 1})
    for _ in range(42):
        many += many
    (row,) = (a + many).compare(b + many)
    total_a, total_b = Decimal(2**42 + 3), Decimal(2**42 + 1)
    total = total_a + total_b
    cells = [(1, total_a, 1), (total_a - 1, total_a, total - 1), (total_b, total_b, total - 1)]
    exact = 2 * sum(seen * (seen * total / side / kind).ln() for seen, side, kind in cells)
    assert row.g2 == pytest.approx(float(exact), rel=1e-9)


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize(
    ("a", "b", "expected"),
    [
        ({"elm": 2}, {"oak": 2}, [("elm", 2, 0, pytest.approx(8 * math.log(2)), 2.0)]),
        ({"elm": 1, "oak": 2}, {"elm": 3, "oak": 6}, []),
        ({"elm": 1}, {"elm": 5}, []),
        ({}, {"elm": 1}, []),
        ({"elm": 1}, {}, []),
        ({}, {}, []),
    ],
)
def test_empty_cells_and_equal_shares(a, b, expected):
    assert counts_of(a).compare(counts_of(b)) == expected


def test_counts_that_do_not_go_together_are_refused():
    counts = counts_of({"elm": 3, "Oak": 1})
    with pytest.raises(ValueError, match=r"B: pruned counts .* cannot be compared"):
        counts.compare(counts.filter(min_count=2))
    with pytest.raises(ValueError, match=r"A: pruned counts .* cannot be compared"):
        counts.filter(k=1).compare(counts)
    with pytest.raises(ValueError, match="cannot be compared: their token rules differ in lower"):
        counts.compare(counts_of({"elm": 1}, lower=True))
    with pytest.raises(ValueError, match="not Counter"):
        counts.compare(Counter(elm=1))
    with pytest.raises(ValueError, match="k must be"):
        counts.compare(counts, k=-1)


def test_a_comparison_pickles_and_goes_into_pandas():
    import pandas

    comparison = counts_of({"elm": 2}).compare(counts_of({"oak": 2}))
    assert repr(pickle.loads(pickle.dumps(comparison))) == repr(comparison)
    assert list(pandas.DataFrame(comparison)) == ["token", "count_a", "count_b", "g2", "log_ratio"]


def test_the_command_counts_text_by_the_rule_of_the_saved_side(run, write, tmp_path):
    counts_of({"oak": 2}, lower=True).save(tmp_path / "b.arrow")
    ending = run("compare", write("Elm ELM"), "b.arrow", "--format", "jsonl")
    g2 = pytest.approx(8 * math.log(2))
    expected = {"token": "elm", "count_a": 2, "count_b": 0, "g2": g2, "log_ratio": 2}
    assert json.loads(ending.output()) == expected


def test_the_command_picks_lines_of_text_but_not_of_saved_counts(run, write, tmp_path):
    counts_of({"oak": 2}).save(tmp_path / "b.arrow")
    assert run("compare", write("elm\nash"), "b.arrow", "--grep=elm").output().count(b"\n") == 1
    assert "no column or lines" in run("compare", "b.arrow", "b.arrow", "--grep=elm").failure(2)


def test_the_commands_min_count_prunes_neither_side(run, write):
    a, b = write("elm elm elm ash"), write("elm oak oak oak")
    assert run("compare", a, b, "--min-count", 2, "--format", "table").output().decode() == (
        "token  count A  count B   G²  log ratio\nelm          3        1  2.1      +1.58\n"
    )
