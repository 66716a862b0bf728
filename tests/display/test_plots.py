import io
import os
import sys
from xml.etree import ElementTree

import matplotlib
import pytest
from matplotlib import font_manager, pyplot
from matplotlib.figure import Figure

import fastwc

pytestmark = pytest.mark.filterwarnings("error::UserWarning")  # such as of a missing glyph

WITHOUT_MATPLOTLIB = "import sys; sys.modules['matplotlib'] = None; import fastwc.__main__"


@pytest.fixture(autouse=True)
def no_windows():
    pyplot.switch_backend("agg")
    yield
    pyplot.close("all")


def drawn_texts(ax):
    """Return what a reader of the picture sees. A formula would be drawn in pieces."""
    with matplotlib.rc_context({"svg.fonttype": "none"}):
        ax.figure.savefig(svg := io.BytesIO(), format="svg")
    return [node.text for node in ElementTree.fromstring(svg.getvalue()).findall(".//{*}text")]


def labels(ax):
    return [label.get_text() for label in ax.get_yticklabels()]


def test_bars_have_the_counts_with_the_first_on_top():
    ax = fastwc.count_texts(["oak elm elm elm ash ash"]).plot(2)
    assert labels(ax) == ["elm", "ash"] and ax.yaxis_inverted()
    assert [bar.get_width() for bar in ax.patches] == [3, 2]
    assert "Top 2 (tokens counted: 6)" in drawn_texts(ax)


def test_a_comparisons_bars_are_its_g2():
    comparison = fastwc.count_texts(["elm elm ash oak"]).compare(fastwc.count_texts(["oak"]))
    ax = comparison.plot()
    assert labels(ax) == ["elm", "ash"] and "2 : 0" in drawn_texts(ax)
    assert [bar.get_width() for bar in ax.patches] == [row.g2 for row in comparison]


def test_given_axes_are_drawn_on_and_no_figure_is_opened():
    counts, (left, right) = fastwc.count_texts(["elm elm oak"]), Figure().subplots(1, 2)
    assert counts.plot(ax=left) is left and counts.plot_zipf(right) is right
    assert pyplot.get_fignums() == []


def test_tokens_stay_text():
    counts = fastwc.count_texts(["$x$ $\\frac$ <b> \x1b[2J a\udcfe -->"], strip_ansi=False)
    shown = {"$x$", "$\\frac$", "<b>", "\\x1b[2J", "a\\xfe", "-->"}
    assert shown <= set(drawn_texts(counts.plot()))
    assert shown <= set(drawn_texts(counts.compare(fastwc.count_texts(["elm"])).plot()))


def test_no_character_is_drawn_as_an_empty_box(monkeypatch):
    counts = fastwc.count_texts(["山 पानी é"])
    counts.plot().figure.savefig(io.BytesIO(), format="png")
    fonts = font_manager.fontManager
    monkeypatch.setattr(fonts, "ttflist", [f for f in fonts.ttflist if f.name == "DejaVu Sans"])
    assert labels(counts.plot())[::2] == ["é", "\\u5c71"]
    assert len(labels(fastwc.count_texts(["山" * 30]).plot())[0]) == 40


def test_long_tokens_that_look_alike_keep_a_bar_each():
    ax = fastwc.count_texts([f"{'W' * 10**5}{n}{'W' * 10**5}" for n in (1, 2)]).plot()
    assert len({bar.get_y() for bar in ax.patches}) == 2
    assert sum("W…W" in text for text in drawn_texts(ax)) == 2


def test_a_huge_ranking_is_cut_and_says_so():
    ax = fastwc.count_texts(map(str, range(5000))).plot(5000)
    assert len(ax.patches) == 100 and ax.get_title("left") == "Top 100 (tokens counted: 5,000)"


def test_the_zipf_curve_is_exact_with_two_points_for_each_count():
    text = "a " * 9 + "b c " * 4 + " ".join(map(str, range(50_000)))
    ax = fastwc.count_texts([text], reduces=3).plot_zipf()
    corners = [[1, 9], [1, 9], [2, 4], [3, 4], [4, 1], [50_003, 1]]
    assert ax.lines[0].get_xydata().tolist() == corners
    assert ax.get_xscale() == ax.get_yscale() == "log"


def test_empty_results_and_single_tokens_plot():
    empty, single = fastwc.count_texts([]), fastwc.count_texts(["elm"])
    for ax in (empty.plot(), empty.plot_zipf(), empty.compare(single).plot()):
        assert "no tokens" in drawn_texts(ax)
    assert "rank" in drawn_texts(single.plot_zipf())


def test_top_draws_bars_and_still_prints(run, tmp_path):
    # A backend that cannot be loaded shows that none is.
    environment = os.environ | {"MPLBACKEND": "module://absent"}
    ending = run("top1", "--plot", "top.SVG", stdin="elm elm oak", env=environment)
    assert (ending.status, ending.out) == (0, b"2\telm\n")
    assert "Top 1 (tokens counted: 3)" in (tmp_path / "top.SVG").read_text()
    assert os.listdir(tmp_path) == ["top.SVG"]


def test_count_draws_the_zipf_curve(run, tmp_path):
    assert run("count", "--plot", "all.svg", stdin="elm elm oak").status == 0
    assert "Count against rank" in (tmp_path / "all.svg").read_text()


def test_compare_draws_a_png(run, write, tmp_path):
    assert run("compare", write("elm"), write("oak"), "--plot", "c.png").status == 0
    assert (tmp_path / "c.png").read_bytes().startswith(b"\x89PNG")


def test_a_plot_that_cannot_be_made_is_refused_before_the_input_is_looked_at(run):
    assert ".png or .svg" in run("top", "absent.txt", "--plot", "a.jpg").failure(2)
    assert "no/a.png: cannot be written" in run("top", "absent.txt", "--plot", "no/a.png").failure()
    bare = [sys.executable, "-c", WITHOUT_MATPLOTLIB]
    assert "'plot' extra" in run("top", "absent.txt", "--plot", "a.png", command=bare).failure()


def test_a_missing_extra_is_named_in_python(monkeypatch):
    monkeypatch.setitem(sys.modules, "matplotlib", None)
    with pytest.raises(ImportError, match="'plot' extra"):
        fastwc.count_texts(["elm"]).plot()


def test_a_plot_that_fails_halfway_leaves_the_old_file(monkeypatch, write, tmp_path):
    from fastwc.results.display import plots

    def fill_the_disk(figure, path, **options):
        with open(path, "w") as file:
            file.write("half")
        raise OSError(28, "No space left on device")

    monkeypatch.setattr(Figure, "savefig", fill_the_disk)
    path = write("old", "top.png")
    with pytest.raises(fastwc.FastwcError, match="No space left"):
        plots.save(fastwc.count_texts(["elm"]).top().plot, 1, str(path))
    assert path.read_text() == "old" and os.listdir(tmp_path) == ["top.png"]
