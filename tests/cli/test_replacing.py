"""`-o` and `--plot` replace fastwc's own output, and nothing that the user would miss."""

import polars as pl
import pytest

import fastwc
from fastwc.cli import main

TEXT_FORMATS = ["table", "tsv", "csv", "excel", "jsonl", "vocab", "word2vec", "token-tsv"]


@pytest.fixture(autouse=True)
def in_folder(tmp_path, monkeypatch, write):
    monkeypatch.chdir(tmp_path)
    write("elm 1\nelm 2.5\nelm 1\noak -3\n" * 5, "a.txt")
    write("oak ash\n", "b.txt")


def test_a_glob_after_the_flag_does_not_cost_the_first_file(run, write):
    first, _ = write("elm oak\n", "k1.txt"), write("ash\n", "k2.txt")
    assert "k1.txt: is not fastwc's" in run("count", "-o", "k1.txt", "k2.txt").failure(2)
    assert first.read_text() == "elm oak\n"
    run("count", "-o", "k1.txt", "k2.txt", "--force").output()
    assert first.read_text() == "1\tash\n"
    assert "is an input" in run("count", "-o", "k2.txt", "k2.txt", "--force").failure(2)


@pytest.mark.parametrize(
    ("command", "formats"),
    [
        ("count a.txt", [*TEXT_FORMATS, "arrow", "parquet"]),
        ("count a.txt --field 1 --sum 2 --by-file", [*TEXT_FORMATS[:5], "arrow", "parquet"]),
        ("phrases a.txt", [*TEXT_FORMATS[:5], "arrow"]),
        ("stats a.txt", TEXT_FORMATS[:5]),
        ("compare a.txt b.txt", TEXT_FORMATS[:5]),
    ],
)
def test_a_command_can_be_run_again(command, formats):
    for format in formats:
        arguments = [*command.split(), "--format", format, "-o", format]
        assert (main(arguments), main(arguments)) == (0, 0), format


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("x.tsv", "id\tn\nelm\t1\n"),
        ("x.txt", "1\tChapter one\nIt was late.\n"),
        ("x.csv", "name,value\nelm,1\n"),
        ("x.csv", "tree,count,place\nelm,1,park\n"),
        ("x.jsonl", '{"text": "elm"}\n'),
        ("x.vocab", "elm\noak\n"),
        ("x.arrow", "elm"),
        ("x.parquet", None),
    ],
)
def test_other_files_stay(write, name, content):
    path = write(content or "", name)
    if content is None:
        pl.DataFrame({"text": ["elm"]}).write_parquet(path)
    before = path.read_bytes()
    assert (main(["count", "a.txt", "-o", name]), path.read_bytes()) == (2, before)
    path.write_bytes(b"")
    assert main(["count", "a.txt", "-o", name]) == 0


@pytest.mark.parametrize("name", ["p.png", "p.svg"])
def test_a_plot_replaces_only_a_plot_by_fastwc(name):
    from matplotlib.figure import Figure

    Figure().savefig(name)
    command = ["top", "b.txt", "--plot", name]
    assert [main(command), main([*command, "--force"]), main(command)] == [2, 0, 0]


@pytest.mark.parametrize(
    "command",
    [
        "top1",
        "merge -k 2",
        "count --only b.txt",
        "count --min-length 2",
        "count --sort rare",
    ],
)
def test_a_pruned_result_never_replaces_its_saved_counts(command):
    (whole := fastwc.count("a.txt")).save("w.arrow")
    assert main([*command.split(), "w.arrow", "-o", "w.arrow", "--force"]) == 2
    assert fastwc.load("w.arrow") == whole


@pytest.mark.parametrize("files", [1, 40])
@pytest.mark.parametrize("name", ["d/out.tsv", "d/out.arrow"])
def test_an_output_inside_a_counted_folder_is_not_counted(write, tmp_path, files, name):
    for number in range(files):
        write("elm\n", f"d/{number}.txt")
    assert main(["count", "d", "-o", name]) == 0
    first = (tmp_path / name).read_bytes()
    assert (main(["count", "d", "-o", name]), (tmp_path / name).read_bytes()) == (0, first)


@pytest.mark.parametrize(
    "table", ["1\tA dark night.\n2\tThe end.\n", "1\tgood film\n0\tbad film\n"]
)
def test_a_table_that_starts_with_an_id_or_a_label_is_not_replaced(run, write, table):
    path = write(table, "mine.tsv")
    assert "--force" in run("count", write("elm"), "-o", path).failure(2)
    assert path.read_text() == table
