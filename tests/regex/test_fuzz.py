"""Generated patterns and texts, against Python's `re`."""

import pytest
import regex_cases
from routes import sweep

from fastwc.regex import matchers, pcre2_version


@pytest.mark.parametrize("first", [0, *sweep(300, 600)])
def test_filters_cutters_and_replacers_equal_re(first):
    used = regex_cases.check(range(first, first + 300))
    assert {"ClassRuns", "PhraseSearch", "re"} <= used.keys()
    assert used["Pcre2"] > 400 or not pcre2_version()


def test_the_same_holds_without_pcre2(without_pcre2):
    assert "Pcre2" not in regex_cases.check(range(200))


def test_the_same_holds_if_every_pattern_is_tried_only_within_runs(monkeypatch):
    for name, value in {"_SHORTEST_RUN": 1, "_DIGITS": frozenset(), "_IN_WORDS": b""}.items():
        monkeypatch.setattr(matchers, name, value)
    regex_cases.check(range(100))
