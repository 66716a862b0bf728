"""Which matcher a pattern gets. A wrong choice may be exact, and yet fifty times slower."""

import pytest

from fastwc.errors import for_command
from fastwc.regex import uses_of
from fastwc.tokens.rule import make_rule

RUNS = "the kernel, as runs of one class"
SCREENED = "; lines are screened by a search for "


def uses(grep=(), **options):
    return uses_of(make_rule(**options), grep, ())


def route(grep=(), **options):
    [use] = uses(grep, **options)
    return use.route.describe()


@pytest.mark.parametrize("pattern", [r"\d+", r"\w\w+", r"\b\w\w+\b", "[a-z]{3,}", r"(\S+)", r"\w*"])
def test_one_repeated_class_goes_to_the_kernel(pattern):
    assert route(pattern=pattern) == RUNS


@pytest.mark.parametrize(
    ("pattern", "phrases"),
    [
        (r'" 404 10\.0', "one phrase"),
        (".*error.*", "one phrase"),
        ('" (404|500) ', "2 phrases"),
        ("(?i)failed|invalid", "2 phrases"),
        (r"\b(?:elm|oak)s?\b", "4 phrases"),
        ("|".join(f"tree {n}" for n in range(5000)), "5,000 phrases"),
    ],
    ids=range(6),
)
def test_literal_alternatives_are_searched_for(pattern, phrases):
    assert route([pattern]) == f"a search for {phrases}"


@pytest.mark.parametrize("pattern", [r"\d+\.\d+", r"\b\d+\b", r"\d+?", r"\w{2,5}", r"(?<=a)\w+$"])
def test_other_patterns_go_to_pcre2(pcre2, pattern):
    assert route(pattern=pattern) == "PCRE2 10.47"


def test_pcre2_is_spared_lines_without_a_needed_phrase(pcre2):
    assert route(pattern=r"\w+@example\.com") == f"PCRE2 10.47{SCREENED}one phrase"


@pytest.mark.parametrize(
    ("options", "reason"),
    [
        ({"pattern": r"(\w)\1"}, "it has a back reference"),
        ({"pattern": r"(\w)?(?(1)\d|\s)"}, "it has a conditional"),
        ({"pattern": r"(?a:\w)"}, "it has a scoped (?a:) or (?u:)"),
        ({"pattern": r"(\w?)+"}, "it has a repeat of something that can be empty"),
        ({"pattern": r"(\w)+", "group": 1}, "it has a wanted group in a repeat"),
        ({"pattern": r"\w(?=(\d))", "group": 1}, "it has a wanted group in a lookaround"),
        ({"replace": (r"\d*", "N")}, "it can match nothing"),
        ({"replace": ("a", r"\n")}, "its replacement has a line end or a stray byte"),
        ({"replace": ("a", "b"), "ngram": 2}, "n-grams need one token at a time"),
    ],
)
def test_what_falls_back_to_re_says_why(options, reason):
    assert route(**options) == f"Python's re, because {reason}"


def test_a_pattern_that_pcre2_refuses_is_screened_by_its_phrases(pcre2):
    pattern = "(?:" + "|".join(f"{n} trees" for n in range(1000, 6000)) + r") \d"
    found = route([pattern])
    assert found.startswith("Python's re, because PCRE2 refuses it")
    assert found.endswith(f"{SCREENED}5,000 phrases")


def test_replacements_are_all_native_or_none_is():
    first, second = uses(replace=[(r"\d+", "N"), ("^", ">")])
    told = for_command(first.describe())
    assert told == r"--replace '\d+': Python's re, because another --replace needs it"
    assert not second.is_native


def test_without_pcre2_the_two_quick_routes_remain(without_pcre2):
    assert route(pattern=r"\d+") == RUNS
    assert route(["elm|oak"]) == "a search for 2 phrases"
    reason = "Python's re, because fastwc was built without PCRE2"
    assert route([r"port \d"]) == f"{reason}{SCREENED}one phrase"


@pytest.mark.parametrize("pattern", [r"(a*)*b", r"(\w+\s?)+\1", r"(?:x|(a+))+\1"])
def test_nested_repeats_that_only_re_can_match_get_a_warning(pattern):
    [use] = uses(pattern=pattern)
    assert use.warning.startswith(f"the pattern '{pattern}' has a repeat inside a repeat")


@pytest.mark.parametrize("pattern", [r"(\w+ )+\1", r"(a+){2}\1", r"(\w+)\1"])
def test_repeats_that_split_a_text_in_few_ways_get_none(pattern):
    [use] = uses(pattern=pattern)
    assert not use.warning
