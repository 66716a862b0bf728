"""Input that changes between the first task of a count and the second."""

import gzip
from itertools import product

import pytest
from faults.harness import TASK_COMMITS, TASK_OPENS_INPUT, Wire, table

# Each leaves the file's first kilobyte as it was.
CHANGES = {
    "truncated": "os.truncate(path, 1000)",
    "deleted": "os.unlink(path)",
    "replaced": """
text = open(path, "rb").read()
open(path + "~", "wb").write(text[:1000] + text[1000:].upper() + b"more")
os.replace(path + "~", path)""",
    "changed": "os.pwrite(os.open(path, os.O_WRONLY), b'other', 5000)",
}
APPEND = "open(path, 'ab').write(b'w1 new ' * 1000)"


def to(path, change):
    return f"path = {str(path)!r}\n{change}"


@pytest.mark.parametrize(
    ("command", "change"), [*product(["count"], CHANGES), ("top3", "replaced")]
)
def test_a_file_that_changes_is_an_error_that_names_it(fastwc, source, quarters, command, change):
    wire = TASK_COMMITS.does(to(source, CHANGES[change]))
    line = fastwc(command, source, *quarters, "--workers", 1, wires=[wire]).error()
    assert line.startswith(f"fastwc: {source}: ")
    assert change in line


@pytest.mark.parametrize("command", ["count", "top3"])
def test_a_growing_log_gives_the_bytes_that_it_began_with(fastwc, source, quarters, text, command):
    wire = TASK_COMMITS.does(to(source, APPEND), 1, 2)
    run = fastwc(command, source, *quarters, "--workers", 1, wires=[wire])
    assert run.answer() == table(text, 3 if command == "top3" else None)


def test_a_log_that_is_emptied_and_outgrows_its_old_size_is_an_error(fastwc, source, quarters):
    wire = TASK_COMMITS.does(to(source, "open(path, 'wb').write(b'new ' * 100_000)"))
    line = fastwc("count", source, *quarters, "--workers", 1, wires=[wire]).error()
    assert line.startswith(f"fastwc: {source}: changed or replaced")


@pytest.mark.parametrize("change", ["truncated", "deleted", "replaced"])
def test_a_compressed_file_that_changes_is_an_error(fastwc, tmp_path, text, change):
    (packed := tmp_path / "input.gz").write_bytes(gzip.compress(text))
    wire = TASK_OPENS_INPUT.does(to(packed, CHANGES[change]))
    line = fastwc("count", packed, "--workers", 1, wires=[wire]).error()
    assert line.startswith(f"fastwc: {packed}: ")
    assert f"{change} during the job" in line


def test_a_small_file_truncated_under_the_caller_itself_is_an_error(fastwc, source):
    second_opening = Wire("open", r"/input\.", in_caller=True).does(
        to(source, "open(path, 'w')"), 2
    )
    line = fastwc("count", source, wires=[second_opening]).error()
    assert line.startswith(f"fastwc: {source}: truncated")


def test_a_program_outlives_a_file_truncated_under_the_memory_map(python, source):
    """A task imports its phrase search once its range is mapped. Its next look is a SIGBUS."""
    source.write_text("elm\n" * 400_000)
    program = f"""
import fastwc
try:
    fastwc.count({str(source)!r}, workers=1, pattern="e(l)m", verbose=True)
except fastwc.FastwcError as error:
    print(error)
"""
    truncate = Wire("import", r"_fastwc\.regex\.phrases").does(to(source, CHANGES["truncated"]))
    run = python("-c", program, wires=[truncate]).wait()
    assert run.answer().decode().startswith(f"{source}: truncated during the job")
    assert run.told("its worker died (SIGBUS)")
