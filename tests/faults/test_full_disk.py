"""A disk that fills gives one line that names it, and leaves nothing half written."""

import os
import subprocess
from pathlib import Path

import pytest
from faults.harness import table

FILE_LIMIT = 4096


@pytest.fixture
def small_disk(tmp_path):
    """A file system of 64 KiB, mounted only for the processes that are started with `before`."""
    (folder := tmp_path / "disk").mkdir()
    mount = 'mount -t tmpfs -o size=64k small "$0" && echo mounted && exec cat'
    pipes = dict.fromkeys(["stdin", "stdout", "stderr"], subprocess.PIPE)
    with subprocess.Popen(["env", "unshare", "-rm", "sh", "-c", mount, folder], **pipes) as holder:
        if not holder.stdout.readline():
            pytest.skip(f"cannot mount: {holder.stderr.read().decode().strip()}")
        before = [
            "nsenter",
            f"--target={holder.pid}",
            "--user",
            "--mount",
            "--preserve-credentials",
        ]
        yield folder, before, Path(f"/proc/{holder.pid}/root{folder}")


@pytest.fixture
def distinct(tmp_path):
    """A text whose counts take more than the small disk has."""
    (path := tmp_path / "distinct.txt").write_text(" ".join(map(str, range(30_000))))
    return path


@pytest.mark.parametrize("options", [[], ["--reduces", 2], ["-k", 5]], ids=str)
def test_a_limit_on_temporary_files_names_their_folder(fastwc, distinct, temp, options):
    line = fastwc("count", distinct, "--workers", 1, *options, file_limit=FILE_LIMIT).error()
    assert line == f"fastwc: {temp}: cannot hold temporary files: File too large; see --temp-dir"


@pytest.mark.parametrize("name", ["counts.tsv", "counts.arrow", "counts.parquet"])
def test_a_limit_on_the_output_keeps_the_old_file(fastwc, distinct, tmp_path, name):
    (folder := tmp_path / "out").mkdir()
    (folder / name).write_text("old")
    line = fastwc("count", distinct, "-o", folder / name, "--force", file_limit=FILE_LIMIT).error()
    assert line == f"fastwc: {folder / name}: cannot be written: File too large"
    assert {path.name: path.read_text() for path in folder.iterdir()} == {name: "old"}


@pytest.mark.skipif(not os.path.exists("/dev/full"), reason="needs /dev/full")
@pytest.mark.parametrize("command", ["top1", "count"])
def test_full_standard_output_is_an_error(fastwc, distinct, command):
    with open("/dev/full", "wb") as full:
        line = fastwc(command, distinct, stdout=full).error()
    assert line == "fastwc: standard output: No space left on device"


@pytest.mark.parametrize(
    ("option", "name", "problem"),
    [
        ("--temp-dir", "", "cannot hold temporary files"),
        ("-o", "counts.tsv", "cannot be written"),
    ],
)
def test_a_full_disk_is_named_and_left_empty(fastwc, distinct, small_disk, option, name, problem):
    folder, before, inside = small_disk
    options = ["--workers", 2, "--reduces", 2, option, folder / name]
    line = fastwc("count", distinct, *options, before=before).error()
    assert line.startswith(f"fastwc: {folder / name}: {problem}: No space left on device")
    assert os.listdir(inside) == []


def test_a_full_checkpoint_keeps_whole_tasks_and_goes_on_once_there_is_room(
    fastwc, distinct, small_disk
):
    folder, before, inside = small_disk
    command = ["count", distinct, "--workers", 1, "--reduces", 1, "--chunk-size", 30_000]
    command += ["--checkpoint", folder]
    line = fastwc(*command, before=before).error()
    assert line == f"fastwc: {folder}: cannot hold a checkpoint: No space left on device"
    names = sorted(path.name for path in inside.glob("*/*"))
    assert names == ["job.json", "lock", "map.0.0.part", "map.0.json"]

    subprocess.run([*before, "mount", "-o", "remount,size=16m", "small", folder], check=True)
    run = fastwc(*command, "-v", before=before)
    assert run.answer() == table(distinct.read_bytes())
    assert run.told("tasks, 1 reused")
