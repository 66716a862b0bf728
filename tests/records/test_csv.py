import csv
import gzip
import io

import lz4.frame
import pytest
from routes import both_paths, every_kernel, on_routes

import fastwc

CLEAN = 'id,tree,note\n1,elm,"tall, old"\n2,oak,\n3,elm,"a ""b"""\n'
SAVED = {
    "crlf": CLEAN.replace("\n", "\r\n"),
    "cr": CLEAN.replace("\n", "\r"),
    "bom-and-quotes": "\ufeff" + CLEAN.replace("id,tree", '"id","tree"'),
    "semicolons": CLEAN.replace(",", ";"),
    "tabs": CLEAN.replace(",", "\t"),
    "bars": CLEAN.replace(",", "|"),
    "case-and-spaces": CLEAN.replace("tree", " TREE "),
    "empty-rows": "\n,,\n" + CLEAN.replace("\n", '\n\n,,,,\n "", \n'),
    "title": "Trees, by kind\n\nmade today\n" + CLEAN,
    "padded-title": "Trees,,\nby,me,\n" + CLEAN,
    "padded-cells": CLEAN.replace(",elm,", " , elm  ,").replace(",tree", ", tree"),
    "comments": '# made, by me, "today\n' * 50 + CLEAN.replace("2,", '#4,ash,"\n2,'),
    "comment-under-a-title": "Trees\n#made,by,me\n" + CLEAN + "# 4,ash\n",
    "hash-in-the-header": "#" + CLEAN.replace("2,", "#2,"),
    "hash-in-the-header-under-comments": "##format\n#" + CLEAN + "#4,ash,\n",
    "prose-in-the-header": "# of " + CLEAN,
    "groups-of-columns": "Key,,Details\n" + CLEAN,
    "excel-hint": "sep=;\r\n" + CLEAN.replace(",", ";"),
    "hint-under-a-title": "Trees\nsep=;\n" + CLEAN.replace(",", ";"),
    "spaces-before-quotes": CLEAN.replace("elm", '  "elm"'),
    "joined-by-cat": CLEAN.replace("2,", '\ufeff"id",tree,note\n2,'),
    "short-rows": CLEAN.replace("oak,", "oak") + "4\n",
    "no-last-line-end": CLEAN.rstrip(),
}


@both_paths
@on_routes("direct", "inline")
@pytest.mark.parametrize("text", SAVED.values(), ids=SAVED)
def test_a_file_as_people_save_it_gives_the_clean_answer(write, kernel, route, text):
    route = route and {"chunk_size": 5}
    counts = fastwc.count(write(text, "trees.CSV"), field="tree", kernel=kernel, **route)
    assert counts == {"elm": 2, "oak": 1}


@both_paths
def test_the_name_of_the_only_column_may_be_a_value_too(write, kernel):
    path = write("word\nthe\nword\nword\n", "a.csv")
    assert fastwc.count(path, field="word", kernel=kernel) == {"word": 2, "the": 1}


@every_kernel
@pytest.mark.parametrize("pack", [bytes, gzip.compress])
def test_a_quoted_line_end_is_kept_at_every_chunk_size(count_small, write, kernel, pack):
    text = b'id,note,tree\n1,"tall\nold",elm\n2,low,elm\n3,",\n4,x,ash\n",oak\n'
    path = write(pack(text), "trees.csv.gz")
    for size in range(1, len(text) + 1):
        counts = count_small(path, field="tree", kernel=kernel, chunk_size=size)
        assert counts == {"elm": 2, "oak": 1}, size


@both_paths
@pytest.mark.parametrize(
    ("row", "cells"),
    [
        ('"D:\\wood\\",elm', ["D:\\wood\\", "elm"]),
        ('"x, y", "elm"', ["x, y", "elm"]),
        ('5" nail,a""b', ['5" nail', 'a""b']),
        ('"Big" elm,6"', ['"Big" elm', '6"']),
        ('"a" ,""""', ["a", '"']),
        (r'"say \"hi\" now","\\ \n,"', ['say "hi" now', r"\ \n,"]),
        ('"a\\",b","\\"\n\\""', ['a",b', '"\n"']),
        (',"a\r\nb"', ["", "a\r\nb"]),
    ],
)
def test_quotes(write, kernel, row, cells):
    path = write(f"a,b\n{row}\n", "a.csv")
    assert [[*fastwc.count(path, field=name, kernel=kernel)] for name in "ab"] == [
        [cell] for cell in cells
    ]


@both_paths
@on_routes("direct", "inline")
@pytest.mark.parametrize(
    ("row", "reason", "left"),
    [
        ("1,elm,x", "the row has 3 cells, but the header has 2", 31),
        ('1,"elm', "a quote is not closed", 31),
        ('1,"elm\n2,"ash"', "a quote is not closed", 32),
    ],
)
def test_an_invalid_row_is_named_by_its_line(write, kernel, route, row, reason, left):
    path = write("Title\nid,tree\n" + '"1\n",ash\n' * 30 + f"{row}\n9,ash\n", "a.csv")
    with pytest.raises(fastwc.FastwcError, match=f"a.csv: line 63: {reason}"):
        fastwc.count(path, field="tree", kernel=kernel, **route)
    with pytest.warns(fastwc.FastwcWarning, match=f"1 skipped .*a.csv: line 63: {reason}"):
        counts = fastwc.count(path, field="tree", skip_invalid=True, kernel=kernel, **route)
    assert counts == {"ash": left}


@both_paths
@pytest.mark.parametrize("first", ['"elm oak', '"elm" oak', '"', '6" nail'])
def test_tsv_whose_quotes_cannot_be_a_writers_has_none(write, kernel, first):
    path = write(f'id\ttext\n1\t{first}\n2\tash\n3\t"yew"\n', "a.tsv")
    assert fastwc.count(path, field="text", kernel=kernel) == {first: 1, "ash": 1, '"yew"': 1}


@both_paths
@on_routes("direct", "inline")
def test_a_quoted_cell_of_tsv_does_not_swallow_rows(write, kernel, route):
    path = write('id\ttext\n1\t"elm oak\n2\tash\n3\tyew 6"\n4\telm\n', "a.tsv")
    options = {"field": "id", "kernel": kernel, **route}
    with pytest.raises(fastwc.FastwcError, match=r"line 2: .* quoted=True.* quoted=False"):
        fastwc.count(path, skip_invalid=True, **options)
    assert fastwc.count(path, quoted=False, **options) == dict.fromkeys("1234", 1)
    assert fastwc.count(path, quoted=True, **options) == dict.fromkeys("14", 1)


@both_paths
def test_text_after_a_closing_quote_is_kept_only_if_the_user_says_so(write, kernel):
    path = write('a,b\n"Big" elm,"x, y"\n', "a.csv")
    with pytest.raises(fastwc.FastwcError, match="line 2: text follows a closing quote; quoted="):
        fastwc.count(path, field="a", kernel=kernel)
    assert fastwc.count(path, field="a", quoted=True, kernel=kernel) == {"Big elm": 1}


@both_paths
def test_a_quote_that_spark_escaped_may_come_late(write, kernel):
    path = write("id,t\n" + f"1,{'x' * 999}\n" * 1100 + r'2,"say \"hi\" now"', "a.csv")
    assert fastwc.count(path, field="t", where="id = 2", kernel=kernel) == {'say "hi" now': 1}


@both_paths
def test_spaces_are_kept_only_inside_quotes(write, kernel):
    path = write('tree,n\nelm,1\nelm ,2\n elm,3\n " elm " ,4\n tree , n\n', "a.csv")
    assert fastwc.count(path, field="tree", kernel=kernel) == {"elm": 3, " elm ": 1}


@pytest.mark.parametrize(
    "value",
    [
        "3",
        "-1.5e3",
        "1,5",
        "1,200",
        "$5",
        "7 €",
        "12%",
        "2025-03-01",
        "1/3/2025",
        "1.3.25 10:30",
        "2025-03-01T10:30:00+01:00",
        "10:30",
    ],
)
def test_numbers_and_times_tell_a_header_from_data(write, value):
    rows, options = f"elm;{value}\noak;NA\nelm;\nash;{value}\n", {"records": "csv", "field": 1}
    for above in ["", "tree;n\n", "Trees\ntree;n\n", "# made today\n"]:
        assert fastwc.count(write(above + rows), **options) == {"elm": 2, "oak": 1, "ash": 1}


@pytest.mark.parametrize("text", ["a,b\nc,d\n", "elm,NA\noak,3\n", "a,b\nc,3\nd,4th\n", "a\n"])
def test_a_first_row_that_may_be_either_is_refused(write, text):
    with pytest.raises(fastwc.errors.UsageError, match="header=True or header=False"):
        fastwc.count(write(text), records="csv", field=1)


def test_values_that_start_with_a_hash_are_no_comments(write):
    path = write("#fff,1\n#000,2\nred,3\n#fff,4\n")
    assert fastwc.count(path, records="csv", field=1) == {"#fff": 2, "#000": 1, "red": 1}


def test_saved_counts_of_quoted_cells_add_up_with_text(write, tmp_path):
    path, options = write('1,"a,b"\n2,c\n'), {"field": 2, "delimiter": ",", "quoted": True}
    fastwc.count(path, **options).save(tmp_path / "a.arrow")
    assert fastwc.count([tmp_path / "a.arrow", path], **options) == {"a,b": 2, "c": 2}


@pytest.mark.parametrize("above", ["tree,", "Heights,\ntree,2025", "Heights\ntree,10"])
def test_a_header_that_lacks_its_last_name_is_no_title(write, above):
    assert fastwc.count(write(f"{above}\nelm,1\n", "a.csv"), field="tree") == {"elm": 1}


STRAY = {
    "no-other-quote": ("3,elm\n", {"elm": 3}),
    "quoted-cell": ('3,elm\n4,"oak, red"\n', {"elm": 3, "oak, red": 1}),
    "quoted-line-end": ('3,"oak\n4,red"\n', {"elm": 2, "oak\n4,red": 1}),
    "another-stray": ('3,elm\n4,"Rome\n', {"elm": 3}),
}


@both_paths
@pytest.mark.parametrize("pack", [bytes, gzip.compress])
@pytest.mark.parametrize(("rows", "expected"), STRAY.values(), ids=STRAY)
def test_only_the_line_of_a_stray_quote_is_skipped(
    count_small, write, kernel, pack, rows, expected
):
    text = f'id,tree\n1,elm\n2,"Paris\n{rows}5,elm'
    path, strays = write(pack(text.encode()), "a.csv.gz"), 1 + ("Rome" in rows)
    for size in range(1, len(text) + 1):
        with pytest.warns(fastwc.FastwcWarning, match=f"{strays} skipped.* {strays} line.*line 3"):
            run = {"kernel": kernel, "chunk_size": size}
            assert count_small(path, field="tree", skip_invalid=True, **run) == expected, size


@pytest.mark.parametrize("run", [{}, {"chunk_size": "5M"}], ids=str)
@pytest.mark.parametrize("last", ["", '7,6"\n'])
def test_rows_follow_a_stray_quote_for_longer_than_a_row_may_be(write, run, last):
    path = write('id,city\n10,"Paris\n' + f"7,{'Rome' * 8}\n" * 499_999 + last, "a.csv")
    with pytest.warns(fastwc.FastwcWarning, match="1 skipped as invalid, on 1 line"):
        counts = fastwc.count(path, field="id", skip_invalid=True, **run)
    assert counts == {"7": 499_999 + bool(last)}


@both_paths
@pytest.mark.parametrize("rest", ["and old\n", 'and "old", too"\n3,oak\n'])
def test_the_rest_of_a_damaged_cell_is_not_taken_for_rows(count_small, write, kernel, rest):
    text = f'id,note\n1,elm\n2,"tall\nwide, green\n{rest}'
    path = write(text, "a.csv")
    for size in range(1, len(text) + 1):
        with pytest.raises(fastwc.FastwcError, match=r"line 3: .* next row cannot be found"):
            count_small(path, field="id", skip_invalid=True, kernel=kernel, chunk_size=size)


@both_paths
def test_numbers_are_cells_once_it_is_known_whether_there_is_a_header(write, kernel):
    path = write('id;tree\n1,5;"elm;\nwych"\n', "a.csv")
    assert fastwc.count(path, field=2, header=True, kernel=kernel) == {"elm;\nwych": 1}
    assert fastwc.count(path, field="-1,1", header=False, delimiter=";", kernel=kernel) == {
        "tree;id": 1,
        "elm;\nwych;1,5": 1,
    }
    assert fastwc.count(path, field=1, where="tree ~ elm", kernel=kernel) == {"1,5": 1}
    assert fastwc.count(path, column="2", header=True, kernel=kernel) == {"elm;": 1, "wych": 1}


@pytest.mark.parametrize(
    ("text", "options", "message"),
    [
        (CLEAN, {"field": "kind"}, "no record has the column 'kind'; the first has id, tree, note"),
        ("Key,Val\nx,1\nvalue,3\nz,4\n", {"field": "value"}, "'value'; the first has Key, Val"),
        (",n\n0,elm\n1,oak\n", {"field": "elm"}, "no record has the column 'elm'"),
        ("Trees\n" + CLEAN, {"field": "Trees"}, "the first has id, tree, note"),
        ("a,a\n1,2\n", {"field": "a"}, "several columns are called 'a'"),
        ("Tree,TREE\n1,2\n", {"field": "tree"}, "no record has the column 'tree'"),
        ("a,b;c\nd,e;f\n", {"field": 1, "header": False}, "',' or ';'; give delimiter="),
        (CLEAN.encode("utf-16-le"), {"field": "tree"}, "UTF-16"),
        ("größe\n1\n".encode("cp1252"), {"field": "größe"}, "encoding="),
        (CLEAN, {"field": "tree", "header": False}, "header=False conflicts"),
        ('a\n"b\nc"\n', {"field": "a", "grep": "b"}, "use where="),
        (CLEAN, {"where": "id = 1", "tokens": "lines"}, "name its text with column="),
        (CLEAN, {"field": "tree", "delimiter": "::"}, "one character"),
        ('"a\n1\n', {"field": "a"}, "a quote may not be closed"),
        ("a\n" + "x," * 70_000, {"field": "a"}, "line 2: .* limit of 65,536 cells"),
    ],
    ids=lambda value: str(value)[:20],
)
def test_what_cannot_be_read_is_told_with_its_cause(write, text, options, message):
    with pytest.raises(fastwc.FastwcError, match=message):
        fastwc.count(write(text, "a.csv"), **options)


@pytest.mark.parametrize("run", [{}, {"chunk_size": "9M"}], ids=str)
def test_a_row_past_the_limit_cannot_be_skipped(write, run):
    path = write('a,b\n1,2\n3,"' + ("x," * 500 + "\n") * 17_000 + '"\n', "a.csv")
    with pytest.raises(fastwc.FastwcError, match=r"line 3: .* limit of 16 MiB"):
        fastwc.count(path, field="a", skip_invalid=True, **run)


@pytest.mark.parametrize("ending", ["", "\n"], ids=["settled", "every-quote-at-a-line-start"])
@pytest.mark.parametrize("run", [{}, {"workers": 2, "chunk_size": "1.1M"}], ids=str)
def test_long_cells_that_look_like_rows_cross_blocks_and_chunks(write, ending, run):
    text = io.StringIO()
    rows = [(n % 2, "7,x\n" * size + "7" + ending) for n, size in enumerate([9, 90_000] * 9)]
    csv.writer(text).writerows([("id", "text"), *rows])
    assert fastwc.count(write(text.getvalue(), "a.csv"), field="id", **run) == {"0": 9, "1": 9}


def test_a_pipe_is_cut_between_rows(run):
    text = "Title\nid,note\n" + '1,"a\n2,b\n"\n' * 50 + "3,x,y\n"
    options = ["--records=csv", "--field=id", "--chunk-size=7", "--workers=2"]
    assert "line 153: the row has 3 cells" in run("count", *options, stdin=text).failure()
    assert run("count", *options, "--skip-invalid", stdin=text).out == b"50\t1\n"


def test_csv_is_known_by_the_suffix_before_that_of_lz4(write):
    path = write(lz4.frame.compress(CLEAN.encode()), "trees.csv.lz4")
    assert fastwc.count(path, field="tree") == {"elm": 2, "oak": 1}


def test_columns_may_come_from_an_iterator(write):
    path = write("tree\nelm\n", "trees.csv")
    assert fastwc.count(path, column=iter(["tree"])) == {"elm": 1}


@both_paths
def test_a_fence_of_markdown_is_no_row(write, kernel):
    path = write("```csv\ntree,soil\nelm,clay\n`\n```\n" + "\n" * 40, "trees.csv")
    assert fastwc.count(path, field="tree", kernel=kernel) == {"elm": 1, "`": 1}


def test_a_header_of_one_word_is_no_title_above_names_with_commas(write):
    path = write("name\nSmith, John\nDoe, Jane\n", "people.csv")
    for options in ({"field": "name"}, {"field": 1, "header": True}):
        with pytest.raises(fastwc.FastwcError, match="line 2: the row has 2 cells, but the header"):
            fastwc.count(path, **options)
        assert fastwc.count(path, delimiter="|", **options) == {"Smith, John": 1, "Doe, Jane": 1}


@both_paths
@pytest.mark.parametrize(
    ("cells", "options", "values"),
    [
        ([r"a\nB\tc", r"it\'s", r"d\\n", r"\N"], {}, ["a\nB\tc", "it's", r"d\n", r"\N"]),
        (['"elm"', r"C:\\new"], {}, ['"elm"', r"C:\new"]),
        ([r"one\ntwo"], {"quoted": False}, ["one\ntwo"]),
        ([r"C:\new\table", r"\\nas\temp", r"CORP\tom"], {}, None),
        ([r"a\n b", r"\d+"], {}, None),
        ([r"a\n b"], {"quoted": True}, None),
        ([r"a\n b", '"say ""hi"""'], {}, [r"a\n b", 'say "hi"']),
    ],
)
def test_the_escapes_of_databases_are_read_if_the_file_shows_them(
    write, kernel, cells, options, values
):
    path = write("n\ttext\n" + "".join(f"1\t{cell}\n" for cell in cells), "dump.tsv")
    counts = fastwc.count(path, field="text", kernel=kernel, **options)
    assert counts == dict.fromkeys(values or cells, 1)
