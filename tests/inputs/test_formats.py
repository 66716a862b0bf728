"""A file's format comes from the file, whichever options are given."""

import gzip
import json

import pyarrow as pa
import pyarrow.parquet
import pytest
from routes import both_paths, on_routes

import fastwc
from fastwc.errors import InputError, UsageError

pytestmark = pytest.mark.filterwarnings("error::fastwc.FastwcWarning")

CSV = "name,city,n\nelm,New York,3\noak,New York,4\n"
RECORDS = [{"id": 1, "text": "elm\noak café"}, {"id": 2, "text": "elm"}]
JSONL = "".join(json.dumps(record) + "\n" for record in RECORDS)
WORDS = {"elm": 2, "oak": 1, "café": 1}
SAVED_AS = {
    "a.jsonl": JSONL,
    "part-00000": JSONL,
    "a.log.gz": gzip.compress(JSONL.encode()),
    "wide.txt": JSONL.encode("utf-16"),
    "a.json": json.dumps(RECORDS, indent=2),
    "wrapped.json": json.dumps({"data": RECORDS}),
    "a.csv": 'id,text\n1,"elm\noak café"\n2,elm\n',
    "a.tsv.gz": gzip.compress("id\tText\n1\telm oak café\n2\telm\n".encode()),
}


@both_paths
@on_routes("direct", "inline")
@pytest.mark.parametrize("name", SAVED_AS)
@pytest.mark.parametrize("tokens", ["space", "words"])
def test_the_words_of_records_are_those_of_their_text(write, kernel, route, name, tokens):
    assert fastwc.count(write(SAVED_AS[name], name), tokens=tokens, kernel=kernel, **route) == WORDS


def test_so_are_those_of_a_table_a_pipe_and_a_folder(write, run, tmp_path):
    write("About these shards", "in/README.md"), write("", "in/_SUCCESS")
    pyarrow.parquet.write_table(pa.Table.from_pylist(RECORDS), tmp_path / "in/a.parquet")
    write(JSONL, "in/part-00000")
    assert fastwc.count(tmp_path / "in/a.parquet") == WORDS
    assert run("top1", stdin=JSONL).output() == b"2\telm\n"
    with pytest.warns(fastwc.FastwcWarning, match=r"README\.md: not records"):
        assert fastwc.count(tmp_path / "in") == {word: 2 * n for word, n in WORDS.items()}


def test_summaries_and_matrices_take_the_same_text(write):
    path = write(JSONL)
    assert fastwc.count(path, by="id", k=1) == [("1", "café", 1), ("2", "elm", 1)]
    assert fastwc.count(path, where="id = 2") == {"elm": 1}
    assert fastwc.matrix(path).counts.toarray().tolist() == [[1, 1, 1], [0, 1, 0]]


@pytest.mark.parametrize(("name", "text"), [("a.csv", CSV), ("a", '{"name":1,"city":2,"n":3}')])
def test_without_a_text_column_the_others_are_listed(write, name, text):
    path = write(text, name)
    with pytest.raises(InputError, match=r"name, city, n; .*column.*records.*text"):
        fastwc.count(path)
    assert fastwc.count(path, records="text").total() == len(text.split())


@both_paths
def test_lines_patterns_and_grep_see_the_record_s_line(write, kernel):
    path = write(JSONL)
    assert [*fastwc.count(path, tokens="lines", kernel=kernel)] == JSONL.splitlines()
    assert fastwc.count(path, pattern='"id"', kernel=kernel) == {'"id"': 2}
    assert fastwc.count(path, grep='"id": 2', kernel=kernel) == {"elm": 1}


@pytest.mark.parametrize("others", [1, 40], ids=["few", "bundled"])
def test_in_a_source_tree_they_are_text(write, tmp_path, others):
    write('{"name": "elm"}', "in/a.json")
    for number in range(others):
        write("oak", f"in/{number}.md")
    pyarrow.parquet.write_table(pa.Table.from_pylist(RECORDS), tmp_path / "in/b.parquet")
    with pytest.warns(fastwc.FastwcWarning, match=r"b\.parquet: not text"):
        assert fastwc.count(tmp_path / "in") == {"oak": others, '{"name":': 1, '"elm"}': 1}


def test_a_note_beside_large_shards_is_refused(write, tmp_path):
    write(JSONL * 2000, "in/a.jsonl"), write("abc a.jsonl", "in/sums.md5")
    with pytest.raises(InputError, match=r"a\.jsonl: holds records, but.*column.*records.*text"):
        fastwc.count(tmp_path / "in")
    assert fastwc.count(tmp_path / "in", records="text")["abc"] == 1


def test_an_array_of_strings_is_not_counted_with_its_quotes(write):
    with pytest.raises(InputError, match="with no columns"):
        fastwc.count(write(json.dumps(["elm", "oak"], indent=1), "a.json"))


@both_paths
def test_grep_picks_rows_and_a_header_loses_its_colours(write, kernel):
    path = write('\x1b[1mname\x1b[0m,city,n\nelm,"York, New",3\noak,Bath,4\n', "p.csv")
    assert fastwc.count(path, field=2, grep="elm|name", kernel=kernel) == {"York, New": 1}
    assert fastwc.count(path, field="name", exclude_lines="New", kernel=kernel) == {"oak": 1}


def test_each_named_file_has_its_own_format(write):
    paths = [write("ash elm"), write(JSONL)]
    assert fastwc.count(paths) == WORDS | {"ash": 1, "elm": 3}
    assert fastwc.count([write("a b"), write(CSV, "a.csv")], field=2) == {"New York": 2, "b": 1}
    assert fastwc.count(paths, doc_freq=True, document="file")["elm"] == 2
    with pytest.raises(UsageError, match="is plain text, and other inputs are records"):
        fastwc.count(paths, doc_freq=True)


@pytest.mark.parametrize(
    "text",
    ["[1] elm", "{elm}", '{"elm" oak', "[\n1]", "[]\nelm", '{"a": 1}\nelm', '{"a": 1} is\none'],
)
def test_text_that_only_starts_as_json_does_is_text(write, text):
    assert fastwc.count(write(text)).total() == len(text.split())


@both_paths
@on_routes("direct", "pool")
def test_the_numbered_fields_of_csv_are_its_cells(write, kernel, route):
    path = write(CSV, "p.csv")
    assert fastwc.count(path, field=2, kernel=kernel, **route) == {"New York": 2}
    assert fastwc.count(path, field=2, where="3 > 3", kernel=kernel, **route) == {"New York": 1}
    assert fastwc.count(path, field=2, records="text", kernel=kernel) == {"York,3": 1, "York,4": 1}


def test_quoted_with_a_delimiter_is_csv_under_any_name(write):
    options = {"field": 2, "delimiter": ";", "quoted": True}
    assert fastwc.count(write('1;"a\nb"\n2;c\\\n'), **options) == {"a\nb": 1, "c\\": 1}
    assert fastwc.count_texts(['1;"a;b"'], **options) == {"a;b": 1}
    with pytest.raises(UsageError, match="reads CSV"):
        fastwc.count(write(JSONL), column="text", **options)


@pytest.mark.parametrize(
    "text",
    [
        '192.0.2.1 - - [01/May/2024:10:00:00 +0000] "GET / HTTP/1.1" 404 5 "-" "curl"\n',
        'level=info msg="not found" status=404\n',
        "path;status\n/a;404\n",
    ],
)
def test_a_named_column_is_found_by_content(write, run, text):
    assert fastwc.count(write(text), field="status") == {"404": 1}
    assert run("count", "--field=status", stdin=text).output() == b"1\t404\n"
    assert fastwc.flow.records(write(text), columns="status").collect() == [{"status": "404"}]


@pytest.mark.parametrize("name", ["a.html", "saved"])
def test_the_words_of_a_web_page_are_refused(write, name):
    path = write("<!DOCTYPE html><p>elm</p>", name)
    with pytest.raises(InputError, match=r"is a web page; .*records.*text"):
        fastwc.count(path, tokens="words")
    assert fastwc.count(path, tokens="words", records="text")["p"] == 2


def test_verbose_tells_how_each_file_was_read(write, told):
    fastwc.count([write("a b", "a.txt"), write("a c"), write(CSV, "p.csv")], field=2)
    lines = [line.rpartition("/")[2] for line in told().splitlines() if ": read as " in line]
    assert lines == [
        "a.txt and 1 more: read as plain text",
        "p.csv: read as CSV, with ',' between cells, under a header",
    ]


def test_verbose_tells_a_files_compression_and_encoding(write, told):
    wide = "a b".encode("utf-16")
    fastwc.count([write(gzip.compress(wide), "a"), write("c", "b"), write(wide, "c")])
    assert [line.rpartition("/")[2] for line in told().splitlines() if ": read as " in line] == [
        "a: read as plain text, inflated from gzip data, decoded from utf-16",
        "b: read as plain text",
        "c: read as plain text, decoded from utf-16",
    ]
