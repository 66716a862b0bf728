"""Tables on a terminal and in HTML."""

import os
import re
from xml.etree import ElementTree

from IPython.lib.pretty import pretty
from matplotlib.figure import Figure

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


def test_a_long_token_goes_last_and_whole_and_keeps_its_bar(run):
    text = f"{'q' * 100} elm elm"
    assert run("top2", "--format", "table", stdin=text).output().decode().splitlines() == [
        "rank  count    share            token",
        "   1      2   66.67%  ████████  elm",
        "   2      1   33.33%  ████      " + "q" * 100,
    ]


def test_on_a_screen_a_long_token_wraps_in_its_column(monkeypatch):
    monkeypatch.setattr(os, "get_terminal_size", lambda _: os.terminal_size((60, 24)))
    top = Ranking([("elm " * 8 + "oak", 2), ("山" * 20, 1)])
    assert repr(top).splitlines() == [
        "rank  token                         count    share",
        "   1  elm elm elm elm elm elm elm       2   66.67%  ████████",
        "      elm oak",
        "   2  " + "山" * 14 + "      1   33.33%  ████",
        "      " + "山" * 6,
    ]


def test_a_column_is_headed_by_its_name():
    records = ['{"path": "/a", "bytes": 3}', '{"path": "/b", "bytes": 4}']
    counts, other = (fastwc.count_texts(some, field="path") for some in (records, records[:1]))
    summary = fastwc.count_texts(records, field="path", sum="bytes")
    for result in (counts, counts.top(), counts.compare(other), summary):
        assert "path" in rows(result)[0] and "token" not in rows(result)[0]
        assert re.search(r"(?m)^(rank  )?path  ", repr(result))
    assert rows(summary)[0] == ["path", "count", "sum(bytes)", ""]
    assert summary.columns == ("token", "count", "sum")


def test_white_space_and_empty_tokens_can_be_seen():
    top = Ranking([(" elm", 4), ("a b  c ", 3), ("\t\xa0", 2), ("", 1)])
    shown = ["␣elm", "a b␣␣c␣", "\\t\\xa0", "(empty)"]
    assert [line[6:13].rstrip() for line in repr(top).splitlines()[1:]] == shown
    assert [row[1] for row in rows(top)[1:]] == [*shown[:3], "empty"]
    labels = top.plot(Figure().subplots()).get_yticklabels()
    assert [label.get_text() for label in labels] == shown


def test_a_mean_is_rounded_for_people():
    lines = ["a 1", "a 1", "a 2", "b 0.001", "b 0.001", "b 0.002"]
    assert [row[3] for row in rows(fastwc.count_texts(lines, field=1, stats=2))] == [
        "mean",
        "1.33",
        "0.00133",
    ]


def test_a_ranking_that_the_user_has_changed_still_shows():
    top = Ranking([("elm", 1000), ("oak", 1)])
    top.reverse()
    assert repr(top).count("█") == 30
    assert "elm" in repr(Ranking([("elm", 0)])) and rows(Ranking([("elm", 0)]))[1][1] == "elm"
