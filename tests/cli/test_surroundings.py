"""The command under closed streams, tight limits and a deleted working folder."""

import os
import sys

import pytest
from wordcount import COMMAND

COUNTED = b"2\telm\n1\toak\n"


@pytest.fixture
def shell(run, write):
    """Run a line of `sh`, in which "$@" is the command and trees.txt is there to count."""
    write("elm oak elm", "trees.txt")
    return lambda line, program=COMMAND: run(command=["sh", "-c", line, "sh", *program])


@pytest.mark.parametrize("more", [[], ["--workers=2", "--progress"]])
def test_the_result_is_written_though_nobody_reads_the_messages(run, write, tmp_path, more):
    reading, writing = os.pipe()
    os.close(reading)
    with open(writing, "wb") as broken:
        ending = run("count", write("elm oak elm"), "-v", "-o", "a.tsv", *more, stderr=broken)
    assert (ending.status, (tmp_path / "a.tsv").read_bytes()) == (0, COUNTED)


@pytest.mark.parametrize("redirection", ["2>&-", "<&- 2>&-", "2>/dev/full"])
def test_messages_with_nowhere_to_go_are_dropped(shell, redirection):
    if "full" in redirection and not os.path.exists("/dev/full"):
        pytest.skip("needs /dev/full")
    assert shell(f'"$@" count trees.txt -v --workers 2 {redirection}').output() == COUNTED
    assert shell(f'"$@" count absent {redirection}') == (1, b"", "")


@pytest.mark.parametrize(
    ("line", "stream"), [("count <&-", "input"), ("count trees.txt --workers 2 >&-", "output")]
)
def test_a_closed_input_or_output_is_a_failure(shell, line, stream):
    assert shell(f'"$@" {line}').failure() == f"standard {stream}: Bad file descriptor"


def test_a_command_that_waits_for_the_keyboard_says_so(shell):
    keyboard, terminal = os.openpty()
    os.write(keyboard, b"elm oak elm\n\4\4")
    ending = shell(f'"$@" count < {os.ttyname(terminal)}')
    os.close(keyboard)
    os.close(terminal)
    assert ending == (0, COUNTED, "fastwc: reading from the keyboard; end with Ctrl-D\n")


def test_a_deleted_working_folder_harms_only_relative_paths(shell):
    line = 'up=$PWD; mkdir gone; cd gone; rmdir ../gone; "$@" count "$up/trees.txt" --workers 2'
    assert shell(line).output() == COUNTED
    cause = "the working folder has been deleted"
    assert shell(f"{line} -o a.tsv").failure() == f"a.tsv: cannot be written: {cause}"
    assert shell(f"{line} --temp-dir temp").failure() == f"temp: {cause}"


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux enforces ulimit -v")
@pytest.mark.parametrize(
    ("limit", "options"),
    [("-v 60000", "-o a.arrow"), ("-v 60000", "--workers 2"), ("-n 16", "--workers 4")],
)
def test_a_limit_of_the_process_is_named(shell, limit, options):
    line = f'ulimit -s 65536; ulimit {limit}; "$@" count trees.txt {options}'
    assert f"ulimit {limit}" in shell(line).failure()


def test_results_and_saved_inputs_hold_no_descriptors(shell):
    program = """
import fastwc, shutil
held = [fastwc.count("trees.txt", reduces=4) for _ in range(40)]
held[0].save("a.arrow")
held += [fastwc.load("a.arrow") for _ in range(40)]
copies = [shutil.copy("a.arrow", f"{n}.arrow") for n in range(40)]
print(sum(map(len, held)), fastwc.count(copies)["elm"])
"""
    assert shell('ulimit -n 32; "$@"', [sys.executable, "-c", program]).output() == b"160 80\n"


def test_a_thread_that_outlives_the_main_one_can_count_and_save(run, write, tmp_path):
    program = """
import fastwc, threading

def count_and_save():
    threading.main_thread().join()
    counts = fastwc.count("trees.txt", workers=2)
    for name in ("a.tsv", "a.arrow", "a.parquet"):
        counts.save(name)
    print(fastwc.count(["a.arrow", "a.parquet"])["elm"])

threading.Thread(target=count_and_save).start()
"""
    write("elm oak elm", "trees.txt")
    assert run(command=[sys.executable, "-c", program]).output() == b"4\n"
    assert (tmp_path / "a.tsv").read_bytes() == COUNTED
