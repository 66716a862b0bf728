import csv
import io
import json
import os
import stat
import unicodedata
from random import Random

import oracle
import pytest
import samples
from routes import ignoring_warnings

import fastwc

pytestmark = ignoring_warnings

AWKWARD = ["null", "nan", '"', "a,b", "=1+1", "<b>", "$x$", "\x1b[2J", "\\", "a\tb", "é", "\udcfe"]
RANKED = [token for token, _ in oracle.ranked(dict.fromkeys(AWKWARD, 1))]
AS_TEXT = [token.replace("\udcfe", r"\xfe") for token in RANKED]


@pytest.fixture
def saved(tmp_path):
    """Count tokens that are given one to a line, and return the bytes that they are saved as."""

    def saved(tokens, name, format=None, **options):
        fastwc.count_texts(tokens, tokens="lines", strip_ansi=False, **options).save(
            tmp_path / name, format
        )
        return (tmp_path / name).read_bytes()

    return saved


@pytest.mark.parametrize(
    ("name", "format", "expected"),
    [
        *((name, None, b"2\telm\n1\toak\n") for name in ("a.tsv", "a.txt", "no-extension")),
        ("a.CSV", None, b"token,count\nelm,2\noak,1\n"),
        ("a.jsonl", None, b'{"token": "elm", "count": 2}\n{"token": "oak", "count": 1}\n'),
        ("a.csv", "vocab", b"elm 2\noak 1\n"),
    ],
)
def test_the_format_is_the_one_named_or_that_of_the_extension(saved, name, format, expected):
    assert saved(["elm", "oak", "elm"], name, format) == expected


@pytest.mark.parametrize(("name", "format"), [("a.xlsx", None), ("a.tsv", "json")])
def test_an_unknown_format_is_refused(saved, tmp_path, name, format):
    with pytest.raises(ValueError, match="jsonl"):
        saved(["elm"], name, format)
    assert list(tmp_path.iterdir()) == []


def test_tsv_and_vocab_hold_the_bytes_as_they_are(saved):
    tokens = [oracle.to_bytes(token) for token in RANKED]
    assert saved(AWKWARD, "a.tsv") == b"".join(b"1\t%s\n" % token for token in tokens)
    rows = b"".join(b"%s 1\n" % token for token in tokens if b"\t" not in token)
    assert saved(set(AWKWARD) - {"a\tb"}, "a", "vocab") == rows


def test_jsonl_is_valid_json(saved):
    records = [json.loads(line.decode()) for line in saved(AWKWARD, "a.jsonl").splitlines()]
    assert records == [{"token": token, "count": 1} for token in AS_TEXT]


def test_csv_is_valid_and_keeps_every_token(saved):
    rows = list(csv.reader(io.StringIO(saved(AWKWARD, "a.csv").decode(), newline=""), strict=True))
    assert rows == [["token", "count"], *([t.replace("=", "'="), "1"] for t in AS_TEXT)]


@pytest.mark.parametrize("token", ["=1", "+1", "-1+A1", "@A1", "\t=1", "  =1", '=A1&","'])
def test_csv_starts_no_formula(saved, token):
    assert list(csv.reader(saved([token], "a.csv").decode().splitlines()))[1] == [f"'{token}", "1"]


@pytest.mark.parametrize("token", ["-1", "-0.5", "-1e-07"])
def test_csv_leaves_a_negative_number_as_it_is(saved, token):
    assert saved([token], "a.csv") == f"token,count\n{token},1\n".encode()


def test_csv_quotes_what_a_spreadsheet_might_split(saved):
    assert saved(["a;=1", "a-b", " "], "a.csv") == b'token,count\n ,1\na-b,1\n"a;=1",1\n'


@pytest.mark.parametrize("format", ["tsv", "csv", "jsonl", "vocab"])
def test_both_paths_write_the_same_bytes(run, write, format):
    tokens = [*samples.vocabulary(Random(1), 200), *map(oracle.to_bytes, [*AWKWARD, " =", " "])]
    if format == "vocab":
        tokens = [token for token in tokens if token.split() == [token] and b"|" not in token]
    path = write(b"".join(b"|%s\n" % token for token in tokens))
    command = ["count", path, "--field=2", "--delimiter=|", "--encoding=utf-8", "--format", format]
    command += ["--no-strip-ansi"]
    native = run(*command)
    assert native.out and native == run(*command, "--kernel=python")


def test_the_table_has_rank_token_count_share_and_a_bar(saved):
    assert saved(["elm"] * 2000 + ["oak"] * 1000 + ["ash"] * 1000, "a", "table", k=2).decode() == (
        "rank  token  count    share\n"
        "   1  elm    2,000   50.00%  ██████████████████████████████\n"
        "   2  ash    1,000   25.00%  ███████████████\n"
    )


def test_the_table_escapes_control_characters(saved):
    rows = saved([*AWKWARD, "\u202eelm", "\x9b"], "a", "table").decode().split("\n")[1:-1]
    assert all(row.isprintable() for row in rows)
    escaped = {r"\x1b[2J", r"a\tb", r"\xfe", r"\u202eelm", r"\x9b"}
    assert {row.split()[1] for row in rows} == escaped | {t for t in AWKWARD if t.isprintable()}


def test_the_table_aligns_wide_and_combining_characters():
    def columns(text):
        wide = sum(unicodedata.east_asian_width(char) == "W" for char in text)
        return len(text) + wide - text.count("\u0301")

    rows = repr(fastwc.count_texts(["山水山水 e\u0301 elm 😀"]).top()).splitlines()[1:]
    assert len(rows) == 4 and len({columns(row.partition("%")[0]) for row in rows}) == 1


def test_the_table_never_shortens_a_token():
    assert "q" * 500 in repr(fastwc.count_texts(["q" * 500, "elm"]).top())


def test_saving_replaces_a_file_through_its_link_and_keeps_its_mode(saved, write, tmp_path):
    target = write("old", "target.tsv")
    target.chmod(0o600)
    (tmp_path / "link.tsv").symlink_to(target)
    assert saved(["elm"], "link.tsv") == target.read_bytes() == b"1\telm\n"
    assert stat.S_IMODE(target.stat().st_mode) == 0o600
    assert sorted(os.listdir(tmp_path)) == ["link.tsv", "target.tsv"]


@pytest.mark.parametrize("name", ["absent/a.tsv", "absent/a.arrow", "folder"])
def test_a_path_that_cannot_be_written_is_an_error_that_names_it(saved, tmp_path, name):
    (tmp_path / "folder").mkdir()
    with pytest.raises(fastwc.FastwcError, match=f"{name}: cannot be written"):
        saved(["elm"], name)
    assert os.listdir(tmp_path) == ["folder"]


@pytest.mark.parametrize("more", [[], ["--kernel=python"], ["--workers=2"], ["--ngram=2"]])
def test_a_line_end_that_a_replacement_makes_is_escaped(run, tmp_path, more):
    run("count", "--replace", "x", r"\r\n", "-o", "a.tsv", *more, stdin="axb axb").output()
    expected = b"1\t" + rb"a\r\nb a\r\nb" if "--ngram=2" in more else b"2\t" + rb"a\r\nb"
    assert (tmp_path / "a.tsv").read_bytes() == expected + b"\n"
