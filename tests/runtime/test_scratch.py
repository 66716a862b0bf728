import os
import subprocess
import sys
from contextlib import closing
from pathlib import Path

import pytest
from faults.waiting import PATIENCE

from fastwc.errors import JobError
from fastwc.runtime.scratch import Scratch


def test_a_folder_in_use_is_not_swept(temp):
    with closing(Scratch(temp)) as first:
        (part := Path(first.new_path())).write_text("elm")
        Scratch(temp).close()
        assert part.read_text() == "elm"
    assert os.listdir(temp) == []


@pytest.mark.parametrize("name", ["link", "task/link", "task/deeper/link"])
def test_a_link_is_removed_and_its_target_is_kept(temp, write, name):
    kept = Path(write("elm", "kept/elm.txt"))
    with closing(Scratch(temp)) as scratch:
        (link := Path(scratch.path, name)).parent.mkdir(parents=True, exist_ok=True)
        link.symlink_to(kept.parent)
    assert os.listdir(temp) == [] and kept.read_text() == "elm"


def test_a_folder_whose_maker_died_before_locking_it_is_swept(temp):
    (temp / ".fastwc-0123456789abcdef").mkdir()
    Scratch(temp).close()
    assert os.listdir(temp) == []


def test_what_only_looks_like_a_temporary_folder_is_left_alone(temp):
    for name in (".fastwc-notes/files/a", ".fastwc-notes/lock", ".fastwc-0123456789abcdef/a"):
        (temp / name).parent.mkdir(parents=True, exist_ok=True)
        (temp / name).touch()
    (temp / ".fastwc-fedcba9876543210").symlink_to(".fastwc-notes")
    before = sorted(temp.rglob("*"))
    Scratch(temp).close()
    assert sorted(temp.rglob("*")) == before


def test_jobs_that_start_together_never_sweep_each_other(temp):
    program = """
import sys
from fastwc.runtime.scratch import Scratch
for _ in range(100):
    scratch = Scratch(sys.argv[1])
    open(scratch.new_path(), "x").close()
    scratch.close()
"""
    rivals = [subprocess.Popen([sys.executable, "-c", program, temp]) for _ in range(3)]
    assert [rival.wait(PATIENCE) for rival in rivals] == [0, 0, 0]
    assert os.listdir(temp) == []


def test_a_fork_that_exits_leaves_its_parents_folder(temp):
    program = """
import os, sys
from fastwc.runtime.scratch import Scratch
scratch = Scratch(sys.argv[1])
if os.fork():
    os.wait()
    open(scratch.new_path(), "x").close()
"""
    subprocess.run([sys.executable, "-c", program, temp], check=True, timeout=PATIENCE)
    assert os.listdir(temp) == []


def test_a_missing_temporary_folder_is_named(temp):
    with pytest.raises(JobError, match="absent: cannot hold temporary files: No such file"):
        Scratch(temp / "absent")
