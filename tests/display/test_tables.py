"""Tables on a terminal and in HTML."""

import re
from xml.etree import ElementTree

import pytest
from IPython.lib.pretty import pretty

import fastwc
from fastwc import Ranking

# Tokens that mean something to a browser, MathJax or a terminal, and how each is to be shown.
SHOWN = {
    "<b>": "<b>",
    "</table><script>x</script>": "</table><script>x</script>",
    "&amp;\"'": "&amp;\"'",
    "$x$": "$x$",
    "\\(y\\)": "\\(y\\)",
    "\x1b[2J": "\\x1b[2J",
    "a\udcfe\0": "a\\xfe\\x00",
    "\u202eelm": "\\u202eelm",
}


def page(result):
    return ElementTree.fromstring(result._repr_html_().replace("<br>", "\n"))


def rows(result):
    return [["".join(cell.itertext()) for cell in row] for row in page(result).iter("tr")]


def note(result):
    return page(result)[-1].text


def results(text):
    counts = fastwc.count_texts([text], strip_ansi=False)
    return [counts, counts.top(), counts.compare(fastwc.count_texts(["other"]))]


def test_html_has_figures_bars_and_totals():
    counts = fastwc.count_texts(["elm " * 1500 + "oak " * 375, "ash " * 125])
    assert rows(counts.top(2)) == [
        ["rank", "token", "count", "share", ""],
        ["1", "elm", "1,500", "75.00%", ""],
        ["2", "oak", "375", "18.75%", ""],
    ]
    assert re.findall(r";width:(\d+)px", counts.top(2)._repr_html_()) == ["140", "35"]
    assert note(counts.top(2)) == "Together 93.8% of 2,000 tokens"
    assert note(counts) == "2,000 tokens · 3 distinct · 2 lines · 8,002 bytes"
    assert "2 kept by min_count=200" in note(counts.filter(200))


def test_tokens_stay_text():
    for result in results(" ".join(SHOWN)):
        # MathJax skips both <code> and these classes.
        assert page(result).get("class").split() == ["tex2jax_ignore", "mathjax_ignore"]
        assert {code.text for code in page(result).iter("code")} == set(SHOWN.values())
        assert all(shown in repr(result) for shown in SHOWN.values())
        assert repr(result).replace("\n", "").isprintable()


def test_html_leaves_the_colours_of_text_and_page_to_the_theme():
    for result in results("elm oak"):
        colours = re.findall(r"[\";](?:color|background):([^;\"]+)", result._repr_html_())
        assert set(colours) == {"inherit", "none"}


def test_a_notebook_keeps_only_the_ends_of_a_huge_token():
    for result in results("start" + "q" * 10**6 + "end"):
        assert re.fullmatch("startq+…q+end", rows(result)[1][1])
        assert len(result._repr_html_() + pretty(result)) < 5000


def test_a_notebook_keeps_only_the_first_rows():
    counts = fastwc.count_texts(map(str, range(5000)))
    assert rows(counts)[-1] == ["", "… 4,990 more"]
    for result in (counts.top(5000), counts.compare(fastwc.count_texts(["elm"]), k=5000)):
        assert len(rows(result)) == 102 and rows(result)[-1] == ["", "… 4,900 more"]
        assert pretty(result).splitlines()[101:] == ["... 4,900 more"]


def test_empty_results_and_empty_tokens_say_so():
    for result in results(""):
        assert rows(result)[1:] == [["", "no tokens"]]
        assert "token" in repr(result)
    assert rows(fastwc.count_texts(["a,,b"], field=2, delimiter=","))[1][1] == "empty"


def test_the_terminal_table_aligns_wide_characters_and_accents(run):
    text = "山水 " * 4 + "pure\u0301e " * 2 + "elm " * 2
    assert run("top3", "--format", "table", stdin=text).output().decode().splitlines() == [
        "rank  token  count    share",
        "   1  山水       4   50.00%  " + "█" * 30,
        "   2  elm        2   25.00%  " + "█" * 15,
        "   3  pure\u0301e      2   25.00%  " + "█" * 15,
    ]


@pytest.mark.parametrize("length", [5, 25, 45, 55])
def test_bars_give_way_to_tokens_at_80_columns(run, length):
    table = run("top1", "--format", "table", stdin="q" * length).output().decode()
    assert "q" * length in table and max(map(len, table.splitlines())) <= 80


def test_a_token_too_long_for_the_screen_does_not_push_the_figures_aside(run):
    text = f"{'q' * 100} elm elm"
    assert run("top2", "--format", "table", stdin=text).output().decode().splitlines() == [
        "rank  count    share  token",
        "   1      2   66.67%  elm",
        "   2      1   33.33%  " + "q" * 100,
    ]


def test_a_ranking_that_the_user_has_changed_still_shows():
    top = Ranking([("elm", 1000), ("oak", 1)])
    top.reverse()
    assert repr(top).count("█") == 30
    assert "elm" in repr(Ranking([("elm", 0)])) and rows(Ranking([("elm", 0)]))[1][1] == "elm"
