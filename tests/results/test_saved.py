"""Saved counts: what is written, what is read back, and what is refused."""

import json
import pickle
import re
import shutil
import unicodedata
from pathlib import Path
from random import Random

import duckdb
import oracle
import pandas as pd
import polars as pl
import pytest
import samples
import saved_format
from pyarrow import parquet
from routes import ignoring_warnings

import fastwc

DATA = Path(__file__).parents[1] / "data"
with_older_unicode = pytest.mark.filterwarnings("ignore:counts made with Unicode")
PAGE = Path(__file__).parents[2] / "docs" / "saved-counts.md"
RULE = {
    "cut": "space",
    "field": [],
    "delimiter": "",
    "quoted": False,
    "pattern": "",
    "group": [],
    "replace": [],
    "lower": False,
    "stop_words": [],
    "min_length": 0,
    "ngram": 1,
}
HEADER = {
    "version": 1,
    "rule": RULE,
    "unicode": unicodedata.unidata_version,
    "input": {"bytes": 12, "lines": 1, "tokens": 3},
    "pruning": {"k": None, "min_count": 1},
}
PAIRS = [(b"elm", 2), (b"oak", 1)]


@pytest.fixture(params=["arrow", "parquet"])
def path(request, tmp_path):
    return tmp_path / f"saved.{request.param}"


def test_what_is_written_is_the_documented_format(path):
    fastwc.count_texts(["elm oak elm"]).save(path)
    assert saved_format.read(path) == (HEADER, PAIRS)


def test_the_header_and_the_reader_in_the_manual_are_right(tmp_path, monkeypatch):
    blocks = dict(re.findall(r"(?s)```(\w+)\n(.*?)```", PAGE.read_text("utf-8")))
    expected = HEADER | {"unicode": "14.0.0", "checksum": saved_format.checksum(PAIRS)}
    assert json.loads(blocks["json"]) == expected
    monkeypatch.chdir(tmp_path)
    exec(blocks["python"], names := {})
    assert names["read"]("trees.arrow") == PAIRS


def test_the_documented_format_is_read_whoever_wrote_it(path):
    counts = fastwc.load(saved_format.write(path, HEADER, PAIRS, batch_rows=1))
    assert counts + fastwc.count_texts(["oak"]) == {"elm": 2, "oak": 2}


@ignoring_warnings
def test_stray_bytes_come_back_exactly(write, path):
    counts = fastwc.count(write(b"elm \xfe oak \xfd elm"))
    assert (counts.total(), len(counts)) == (5, 4)
    fastwc.count(write(rb"\xfe elm " + b"\xfe\xfe \xfe")).save(path)
    assert list(fastwc.load(path)) == [r"\xfe", "elm", "\udcfe", "\udcfe\udcfe"]


@pytest.mark.parametrize(
    "option", [{"quoted": False}, {"strip_ansi": False}, {"encoding": "utf-8"}], ids=str
)
def test_an_option_that_leaves_text_as_it_is_may_stand_beside_saved_counts(write, path, option):
    fastwc.count(write("elm oak\nelm"), field=1, **option).save(path)
    assert fastwc.count(path, field=1, **option) == {"elm": 2}


@ignoring_warnings
def test_any_counts_come_back_with_their_rule_and_totals(write, path):
    random = Random(1)
    for _ in range(40):
        data, options = (
            random.choice([samples.prose, samples.raw_text])(random),
            samples.options(random),
        )
        counts = fastwc.count(write(data), **samples.AS_THEY_ARE, **options)
        counts.save(path)
        loaded, (header, pairs) = fastwc.load(path), saved_format.read(path)
        assert (loaded.most_common(), loaded.stats()) == (counts.most_common(), counts.stats())
        assert pairs == [(oracle.to_bytes(token), count) for token, count in counts.items()]
        assert header["pruning"] == {
            "k": options.get("k"),
            "min_count": options.get("min_count", 1),
        }
        rule = {
            name: value for name, value in options.items() if name not in ("grep", "exclude_lines")
        }
        assert fastwc.count(path, **rule).most_common() == counts.most_common()


def test_many_batches_come_back(path):
    tokens = [f"{n}\udcff" if n % 50_000 == 0 else str(n) for n in range(140_000)]
    counts = fastwc.count_texts(tokens, reduces=2)
    counts.save(path)
    assert fastwc.load(path).to_arrow() == counts.to_arrow()
    assert pl.from_arrow(fastwc.load(path).filter(k=139_999).to_arrow()).height == 139_999


def test_other_libraries_open_saved_counts(path):
    fastwc.count_texts(["null nan null"]).save(path)
    is_arrow, expected = path.suffix == ".arrow", [("null", 2, None), ("nan", 1, None)]
    assert (pl.read_ipc if is_arrow else pl.read_parquet)(path).rows() == expected
    frame = (pd.read_feather if is_arrow else pd.read_parquet)(path)
    assert frame["token"].tolist() == ["null", "nan"]
    assert is_arrow or duckdb.read_parquet(str(path)).fetchall() == expected


def test_saved_counts_are_known_by_metadata_and_not_by_name(path):
    fastwc.count_texts(["elm"]).save(path)
    assert fastwc.count(path.rename(path.with_suffix(".txt"))) == {"elm": 1}


@pytest.mark.parametrize("name", ["version-1.arrow", "version-1.parquet", "version-1.pickle"])
@with_older_unicode
def test_what_version_1_saved_still_opens(name):
    """These files stand for those that users hold. They are never to be made again."""
    is_pickle = name.endswith(".pickle")
    counts = pickle.loads((DATA / name).read_bytes()) if is_pickle else fastwc.load(DATA / name)
    assert counts.most_common() == [
        ("elm", 3),
        ("café", 2),
        ("eight_by", 1),
        ("longer_than_sixteen_bytes_n", 1),
        ("oak\udcff", 1),
    ]
    assert counts.stats() == {"bytes": 78, "lines": 2, "tokens": 8, "distinct": 5, "hapaxes": 3}
    rule = {"replace": (r"\d+", "N"), "lower": True, "stop_words": ["the", "über"], "min_length": 2}
    assert (counts + fastwc.count_texts(["ELM"], **rule))["elm"] == 4


def test_a_newer_version_is_refused_as_such(path):
    saved_format.write(path, {"version": 3, "rule": "anything"}, PAIRS)
    with pytest.raises(fastwc.FastwcError, match=r"saved\.\w+: .*version 3 by a newer fastwc"):
        fastwc.load(path)


def test_a_foreign_file_is_refused(path, write, tmp_path):
    frame = pl.DataFrame({"token": ["elm"], "count": [1]})
    (frame.write_ipc if path.suffix == ".arrow" else frame.write_parquet)(path)
    for foreign in (path, write("2\telm\n"), write("")):
        with pytest.raises(fastwc.FastwcError, match=f"{foreign.name}: not saved counts"):
            fastwc.load(foreign)
    with pytest.raises(fastwc.FastwcError, match=r"is an? (Arrow|Parquet) file"):
        fastwc.count(path)
    with pytest.raises(FileNotFoundError):
        fastwc.load(tmp_path / "absent.arrow")


@pytest.mark.parametrize(
    "edit",
    [
        lambda table: table.slice(1),
        lambda table: table.take([1, 0]),
        lambda table: table.drop_columns("count"),
        lambda table: table.set_column(1, "count", [[3, 1]]),
        lambda table: table.set_column(0, "token", [["elm", None]]),
        lambda table: table.replace_schema_metadata({"fastwc": "{"}),
        lambda table: table.replace_schema_metadata({"fastwc": "[1]"}),
        lambda table: table.replace_schema_metadata({"fastwc": json.dumps(HEADER)}),
    ],
)
def test_a_file_that_another_tool_edited_is_refused(tmp_path, edit):
    fastwc.count_texts(["elm oak elm"]).save(path := tmp_path / "saved.parquet")
    parquet.write_table(edit(parquet.read_table(path)), path)
    with pytest.raises(fastwc.FastwcError, match=r"saved.parquet: damaged or edited"):
        fastwc.load(path)


@pytest.mark.parametrize("batch_rows", [None, 1])
@pytest.mark.parametrize(
    "pairs", [PAIRS[::-1], [(b"elm", 2)] * 2, [(b"elm", 3), (b"oak", 0)]], ids=str
)
def test_rows_out_of_rank_order_are_refused(path, pairs, batch_rows):
    with pytest.raises(fastwc.FastwcError, match="not in rank order"):
        fastwc.load(saved_format.write(path, HEADER, pairs, batch_rows))


@pytest.mark.parametrize("batch_rows", [1, 4])
@pytest.mark.parametrize("count", [1, 2**62], ids=["small", "wrapping"])
def test_rows_that_exceed_the_total_in_the_header_are_refused(path, count, batch_rows):
    saved_format.write(path, HEADER, [(b"%c" % letter, count) for letter in b"abcd"], batch_rows)
    with pytest.raises(fastwc.FastwcError, match="add up to more than its header says"):
        fastwc.count([path, shutil.copy(path, f"{path}.copy")])


def test_a_truncated_file_is_refused(path):
    fastwc.count_texts(["elm oak elm"]).save(path)
    data = path.read_bytes()
    for size in [*range(8, len(data), 97), len(data) - 1]:
        path.write_bytes(data[:size])
        with pytest.raises(fastwc.FastwcError, match="damaged"):
            fastwc.count(path)


@ignoring_warnings
def test_a_changed_byte_is_refused_or_changes_nothing(path, write):
    counts, text = fastwc.count_texts(["elm oak elm \udcfe"]), write("oak")
    counts.save(path)
    data, random, refused = path.read_bytes(), Random(1), 0
    for at in range(8, len(data), 7):
        changed = data[at] ^ 1 << random.randrange(8)
        damaged = write(data[:at] + b"%c" % changed + data[at + 1 :], "damaged")
        try:
            found = fastwc.count([damaged, text])
        except fastwc.FastwcError as error:
            assert str(damaged) in str(error) and "\n" not in str(error)
            refused += 1
        else:
            assert (found, found.stats()["tokens"]) == ({"elm": 2, "oak": 2, "\udcfe": 1}, 5)
    assert refused > 50


@pytest.mark.parametrize(
    "damage",
    [{"ngram": 0}, {"cut": "spade"}, {"cut": "pattern", "pattern": "("}, {"lower": True}],
    ids=str,
)
def test_a_damaged_rule_is_never_run(tmp_path, write, damage):
    fastwc.count_texts(["elm oak elm"]).save(path := tmp_path / "saved.parquet")
    table = parquet.read_table(path)
    header = json.loads(table.schema.metadata[b"fastwc"]) | {"rule": RULE | damage}
    metadata = table.schema.metadata | {b"fastwc": json.dumps(header)}
    parquet.write_table(table.replace_schema_metadata(metadata), path)
    with pytest.raises(fastwc.FastwcError, match="damaged or edited"):
        fastwc.count([path, write("elm")])


@pytest.mark.parametrize("name", ["version-2.arrow", "version-2.parquet", "version-2.pickle"])
@with_older_unicode
def test_files_of_version_2_open_with_their_selector(write, name):
    path = Path(__file__).parents[1] / "data" / name
    counts = pickle.loads(path.read_bytes()) if name.endswith("pickle") else fastwc.load(path)
    assert counts.most_common() == [("elm", 2), ("oak\nold", 1)]
    more = write("tree\nELM\n", "more.csv")
    assert (counts + fastwc.count(more, field="tree[:7]", lower=True))["elm"] == 3
    with pytest.raises(ValueError, match="token rules differ"):
        counts + fastwc.count(more, field="tree", lower=True)


@pytest.mark.parametrize(
    ("members", "cause"),
    [
        ({"cut": "pattern", "pattern": "("}, "bad regular expression"),
        ({"cut": "pattern", "pattern": "(e)lm", "group": [2]}, "has no group '2'"),
        ({"replace": [["e", r"\1"]]}, "bad replacement"),
        ({"cut": "field", "field": [[0, 2**70]]}, "must list fields from 1"),
        ({"cut": "lines", "ngram": 2}, "conflict"),
    ],
    ids=["pattern", "group", "replace", "field", "ngram"],
)
def test_a_rule_that_no_options_give_opens_but_counts_no_text(tmp_path, write, members, cause):
    path = saved_format.write(tmp_path / "saved.arrow", HEADER | {"rule": RULE | members}, PAIRS)
    assert fastwc.load(path) == {"elm": 2, "oak": 1}
    with pytest.raises(fastwc.FastwcError, match=rf"saved\.arrow: its token rule .*{cause}"):
        fastwc.count([path, write("elm")])


def test_a_released_ranking_opens_whole():
    ranking = pickle.loads((DATA / "ranking-1.pickle").read_bytes())
    assert (ranking, ranking.tokens) == ([("elm", 2), ("caf\udce9", 1)], 2)
    assert "50.00%" in repr(ranking) and "documents" in ranking._repr_html_()


def test_a_released_comparison_opens_whole():
    comparison = pickle.loads((DATA / "comparison-1.pickle").read_bytes())
    assert comparison == [("elm", 3, 1, 2.0929925750581915, 1.584962500721156)]
    assert comparison[0].count_b == 1 and "A (4 tokens) against B (4)" in comparison._repr_html_()


def test_a_released_summary_opens_whole():
    summary = pickle.loads((DATA / "summary-1-groups.pickle").read_bytes())
    assert summary.columns == ("g", "token", "count", "sum", "distinct")
    assert list(summary) == [("a", "elm", 2, 3.5, 2), (None, "oak", 1, -3, 1)]
    assert summary.to_arrow()["g"].to_pylist() == ["a", None] and "3.5" in repr(summary)


@with_older_unicode
def test_released_words_add_up_with_todays(write, tmp_path):
    """The file lacks `the` but has `The`, and its ligature and soft hyphen are as they stood."""
    old, text = DATA / "version-1-words.arrow", write("The \ufb01ne elm")
    rows = {"co\xadop": 1, "\ufb01ne": 1, "elm": 1}
    assert fastwc.load(old) == rows | {"The": 1}
    assert fastwc.count([old, text]) == rows | {"The": 2, "fine": 1, "elm": 2}
    (new := fastwc.count(text, tokens="words", stop_words="english")).save(tmp_path / "new.arrow")
    for total in (fastwc.load(old) + new, fastwc.count([old, tmp_path / "new.arrow"])):
        assert (total, total.total()) == (rows | {"fine": 1, "elm": 2}, 5)


@pytest.mark.parametrize("name", ["counts.tsv", "counts.csv"])
@pytest.mark.parametrize("command", ["merge", "compare a.txt", "count a.txt --only"])
def test_counts_as_text_are_not_taken_for_saved_ones(run, write, tmp_path, name, command):
    fastwc.count(write("elm elm oak", "a.txt")).save(tmp_path / name)
    assert "count the text again with -o FILE.arrow" in run(*command.split(), name).failure()
