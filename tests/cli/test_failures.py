"""A failure is one line on standard error, with its status, and leaves no result."""

import os
import resource
import shutil
from functools import partial

import pytest
from wordcount import COMMAND

NUMBERS = " ".join(map(str, range(50_000)))


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("", "name a command"),
        ("cuont", "did you mean count?"),
        ("count --lowr", "did you mean --lower?"),
        ("count --min-length -1", "--min-length must be a whole number"),
        ("top -k -1", "-k must be a whole number"),
        ("count --chunk-size x", "--chunk-size must be a size"),
        ("count --exclude-lines (", "--exclude-lines: bad regular expression"),
        ("count --workers two", "--workers"),
        ("count --grep -v", "write --grep=VALUE"),
        ("count --field 1 --field 2", "--field can be given only once"),
        ("count --stop-words english --stop-words mine.txt", "--stop-words can be given only once"),
        ("top10 -k 3", "top10 and -k 3 conflict"),
        ("count --tokens words --field 1", "conflict"),
        ("count --pattern (", "bad regular expression"),
        ("count --encoding utf-9", "'utf-9' is not a text encoding"),
        ("count --format xml", "unknown format 'xml'"),
        ("count -o a.xlsx", "a.xlsx: no format has the extension"),
        ("stats -o a.arrow", "only counts can be saved"),
        ("count --format parquet", "only to a file; give -o FILE"),
        ("count --output=", "-o needs the name of a file"),
        ("compare - -", "only one side"),
        ("merge", "SAVED"),
    ],
)
def test_wrong_usage_has_status_2(run, tmp_path, arguments, message):
    assert message in run(*arguments.split(), stdin="elm").failure(2)
    assert list(tmp_path.iterdir()) == []


def test_the_advice_for_a_replacement_that_starts_with_a_dash_works(run):
    assert run("count", "--replace", "-a").failure(2).endswith(r"as \055")
    assert run("count", "--replace", r"\055a", r"\055b", stdin="-a").output() == b"1\t-b\n"


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("good absent", "absent: No such file or directory"),
        ("good/below", "good/below: Not a directory"),
        ("good \x1b[2J", r"\x1b[2J: No such file or directory"),
        ("good --stop-words absent", "stop list absent: No such file or directory"),
        ("good --column text --workers 2", "good: has no columns that fastwc knows"),
        ("good --column text --records jsonl --workers 2", "good: line 1: not valid JSON"),
        ("good --workers 1 --temp-dir absent", "absent: cannot hold temporary files"),
        ("absent -o absent/a.tsv", "absent/a.tsv: cannot be written"),
    ],
)
def test_a_failure_names_the_file_and_the_cause(run, write, arguments, message):
    write("elm", "good")
    assert message in run("count", *arguments.split()).failure()


def test_an_unreadable_file_is_named(run, write):
    write("elm", "folder/good"), write("elm", "folder/secret").chmod(0)
    command = COMMAND
    if os.geteuid() == 0:  # Root reads anything, unless it gives up the right to.
        if not shutil.which("setpriv"):
            pytest.skip("needs setpriv, when run as root")
        command = ["setpriv", "--bounding-set=-dac_override,-dac_read_search", *COMMAND]
    assert run("count", "folder", command=command).failure() == "folder/secret: Permission denied"


@pytest.mark.parametrize("name", ["in/a.txt", "in", "in/*.txt", "link.txt", "-"])
def test_output_over_a_text_input_is_refused(run, write, tmp_path, name):
    path = write("elm", "in/a.txt")
    (tmp_path / "link.txt").symlink_to(path)
    with open(path, "rb") as file:
        assert "would be lost" in run("count", name, "-o", path, stdin=file).failure(2)
    assert path.read_text() == "elm"


def test_output_over_the_stop_list_is_refused(run, write):
    path = write("elm", "stop.txt")
    assert "is an input" in run("count", "--stop-words", path, "-o", path).failure(2)
    assert path.read_text() == "elm"


def test_saved_counts_are_not_replaced_by_text(run):
    run("count", "-o", "a.arrow", stdin="elm").output()
    assert "is an input" in run("count", "a.arrow", "-o", "a.arrow", "--format=tsv").failure(2)


def with_little_disk(run, *arguments):
    """A limit on the size of files fails a write as a full disk does."""
    limit = partial(resource.setrlimit, resource.RLIMIT_FSIZE, (100_000, 100_000))
    return run(*arguments, preexec_fn=limit, env=os.environ | {"PYTHONDONTWRITEBYTECODE": "1"})


@pytest.mark.parametrize("name", ["a.tsv", "a.arrow", "a.parquet"])
def test_an_output_that_does_not_fit_leaves_the_old_file(run, write, tmp_path, name):
    old = write("old", f"out/{name}")
    message = with_little_disk(run, "count", write(NUMBERS), "-o", old, "--force").failure()
    assert message == f"{old}: cannot be written: File too large"
    assert (os.listdir(tmp_path / "out"), old.read_text()) == ([name], "old")


@pytest.mark.parametrize("flags", [["--reduces=1"], ["--workers=2"]])
def test_runs_that_do_not_fit_leave_nothing(run, write, tmp_path, flags):
    (scratch := tmp_path / "scratch").mkdir()
    message = with_little_disk(
        run, "count", write(NUMBERS), "--temp-dir", scratch, *flags
    ).failure()
    assert message.startswith(f"{scratch}: ") and "--temp-dir" in message
    assert list(scratch.iterdir()) == []


@pytest.mark.skipif(not os.path.exists("/dev/full"), reason="needs /dev/full")
def test_standard_output_on_a_full_disk_is_a_failure(run):
    with open("/dev/full", "wb") as full:
        message = run("count", stdin="elm", stdout=full).failure()
    assert message == "standard output: No space left on device"
