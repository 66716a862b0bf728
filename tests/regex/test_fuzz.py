"""Generated patterns and texts, against Python's `re`."""

import pytest
import regex_cases
from routes import sweep

from fastwc.regex import pcre2_version


@pytest.mark.parametrize("first", [0, *sweep(300, 600)])
def test_filters_cutters_and_replacers_equal_re(first):
    matchers = regex_cases.check(range(first, first + 300))
    assert {"ClassRuns", "PhraseSearch", "re"} <= matchers.keys()
    assert matchers["Pcre2"] > 400 or not pcre2_version()


def test_the_same_holds_without_pcre2(without_pcre2):
    assert "Pcre2" not in regex_cases.check(range(200))
