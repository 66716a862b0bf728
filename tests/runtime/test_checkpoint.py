import hashlib
import json
import os
import shutil
import stat
from functools import partial
from pathlib import Path

import pytest

from fastwc.errors import JobError
from fastwc.runtime.task import Task

TREES = ["ash", "elm", "oak"]
WHOLE = [({"tree": tree}, [tree.encode(), b"\xff" + tree.encode()]) for tree in TREES]
VERSION_1 = Path(__file__).with_name("checkpoint-v1")  # as `resume` wrote it in that format


@pytest.fixture
def kept(tmp_path):
    return tmp_path / "kept" / ".fastwc-checkpoint"


@pytest.fixture
def resume(new_job, kept):
    """Runs a job of three tasks, checks its outcomes, and returns its plan and the tasks run."""

    def write(ran, tree, context):
        ran.append(tree)
        Path(context.new_part()).write_bytes(tree.encode())
        Path(context.new_part()).write_bytes(b"\xff" + tree.encode())
        return {"tree": tree}

    def run(identity="trees", seed=1):
        ran, found = [], []
        with new_job(inline=True, checkpoint=kept.parent) as job:
            plan = job.settle(identity, {"seed": seed})
            for value, parts in job.run("map", [Task(t, partial(write, ran, t)) for t in TREES]):
                found.append((value, [Path(part).read_bytes() for part in parts]))
                job.engine.release(parts)
        assert found == WHOLE
        return plan["seed"], ran

    return run


def test_the_same_job_keeps_its_plan_and_repeats_nothing(resume, told):
    assert resume(seed=1) == (1, TREES)
    assert resume(seed=2) == resume(seed=3) == (1, [])
    assert told("reused")[-1].startswith("map: 3 tasks, 3 reused from the checkpoint")


def test_another_job_starts_afresh(resume, told):
    resume()
    assert resume("shrubs", seed=2) == (2, TREES)
    assert len(told("starting afresh")) == 1


def test_a_checkpoint_of_format_version_1_opens(resume, kept):
    shutil.copytree(VERSION_1, kept)
    assert resume(seed=2) == (1, [])


@pytest.mark.parametrize("record", [{"version": 2}, {"version": 0}, {"version": "one"}])
def test_a_checkpoint_of_another_format_is_started_afresh(resume, kept, record):
    shutil.copytree(VERSION_1, kept)
    record = json.loads((kept / "job.json").read_text())["record"] | record
    digest = hashlib.sha256(json.dumps(record, sort_keys=True).encode()).hexdigest()
    (kept / "job.json").write_text(json.dumps({"sha256": digest, "record": record}))
    assert resume(seed=2) == (2, TREES)


DAMAGE = {
    "lost": os.unlink,
    "empty": lambda path: path.write_bytes(b""),
    "cut short": lambda path: os.truncate(path, path.stat().st_size - 1),
    "zeroed": lambda path: path.write_bytes(bytes(path.stat().st_size)),
    "altered": lambda path: path.write_bytes(path.read_bytes().replace(b"elm", b"yew")),
    "swapped": lambda path: shutil.copy(path.with_name(path.name.replace("1", "2", 1)), path),
}


@pytest.mark.parametrize("name", ["map.1.json", "map.1.1.part"])
@pytest.mark.parametrize("damage", DAMAGE)
def test_only_a_damaged_task_is_done_again(resume, kept, name, damage):
    resume()
    DAMAGE[damage](kept / name)
    assert resume() == (1, ["elm"])
    assert resume() == (1, [])


@pytest.mark.parametrize("damage", ["lost", "cut short", "zeroed"])
def test_a_damaged_plan_starts_afresh(resume, kept, damage):
    resume()
    DAMAGE[damage](kept / "job.json")
    assert resume(seed=2) == (2, TREES)


def test_a_task_of_an_earlier_plan_is_not_believed(resume, kept):
    resume(seed=2)
    for path in VERSION_1.glob("map.1.*"):
        shutil.copy(path, kept)
    assert resume() == (2, ["elm"])


def test_other_files_are_left_alone(resume, kept):
    resume()
    others = [kept.parent / "job.json", kept.parent / "map.0.json", kept / "notes.json"]
    for path in others:
        path.write_text("mine")
    resume("shrubs")
    assert [path.read_text() for path in others] == ["mine"] * 3


def test_a_checkpoint_is_private(resume, kept):
    resume()
    assert stat.S_IMODE(kept.stat().st_mode) == 0o700


def test_one_job_at_a_time_uses_a_checkpoint(new_job, resume, kept):
    with new_job(inline=True, checkpoint=kept.parent), pytest.raises(JobError, match="another job"):
        resume()
    assert resume() == (1, TREES)


def test_a_file_in_place_of_the_folder_is_named(resume, kept, temp):
    kept.parent.write_text("mine")
    with pytest.raises(JobError, match="kept: cannot hold a checkpoint: Not a directory"):
        resume()
    assert os.listdir(temp) == []
