"""Bad functions, items and options."""

import errno
import json
import os
import threading
import traceback
from operator import add

import pytest

import fastwc
from fastwc import flow


def told(caught):
    return "".join(traceback.format_exception(caught.value))


class Rejected(Exception):
    """Plain pickle cannot make this again: its arguments are not those of `Exception`."""

    def __init__(self, record, *, reason):
        super().__init__(f"record {record} is {reason}")
        self.record, self.lock = record, threading.Lock()


def test_an_error_arrives_with_type_traceback_and_step_and_is_not_retried(on, tmp_path):
    def invert(n):
        with open(tmp_path / "calls", "a") as file:
            file.write(".")
        return 1 / n

    with pytest.raises(ZeroDivisionError) as caught:
        flow.items([0]).map(abs).map(invert).map_partitions(list).collect(**on)
    assert "return 1 / n" in told(caught)
    [step] = [note for note in caught.value.__notes__ if note.startswith("In the flow's step")]
    assert "map(invert) at test_errors.py:" in step
    assert step.endswith("on the item 0")
    assert (tmp_path / "calls").read_text() == "."


def test_a_full_disk_of_the_users_own_is_not_blamed_on_the_temporary_folder(on):
    def export(row):
        raise OSError(errno.ENOSPC, "No space left on device", "export.csv")

    with pytest.raises(OSError, match=r"export\.csv"):
        flow.items([0]).map(export).collect(**on)


def test_an_error_of_the_users_own_class_keeps_its_type(on):
    def check(record):
        raise Rejected(record, reason="too old")

    with pytest.raises(Rejected, match="record 7 is too old") as caught:
        flow.items([7]).for_each(check, **on)
    assert caught.value.record == 7


def test_an_error_that_pickles_itself_still_names_the_step(on):
    with pytest.raises(json.JSONDecodeError) as caught:
        flow.items(["{}", "{oak"], 1).map(json.loads).collect(**on)
    assert "map(loads)" in told(caught)
    assert "on the item '{oak'" in told(caught)


def stop(*_):
    return next(iter(()))


@pytest.mark.parametrize(
    "step",
    [
        "map",
        "flat_map",
        "filter",
        "key_by",
        "map_values",
        "map_partitions",
        "reduce_by_key",
        "sort",
    ],
)
def test_stop_iteration_from_a_function_does_not_end_the_items_quietly(step):
    dataset = getattr(flow.items([(1, 1), (1, 2)], 1), step)(stop)
    with pytest.raises(RuntimeError, match="raised StopIteration") as caught:
        dataset.collect(workers=0)
    assert f"step {step}" in told(caught)


def test_an_error_inside_a_generator_blames_its_flat_map():
    inverses = flow.items([[1, 0]]).flat_map(lambda row: (1 / n for n in row)).map(str)
    with pytest.raises(ZeroDivisionError, match=r"step flat_map\(<lambda>\) .* \[1, 0\]"):
        inverses.collect(workers=0)


def test_a_function_that_cannot_be_pickled_fails_before_any_work(on, tmp_path):
    lock = threading.Lock()
    early = flow.items([1]).map(lambda n: (tmp_path / "ran").touch()).repartition(2)
    with pytest.raises(fastwc.FastwcError, match=r"filter\(<lambda>\) .* cannot be sent .*lock"):
        early.filter(lambda _: lock.locked()).collect(**on)
    assert os.listdir(tmp_path) == []


def test_a_dataset_cannot_be_used_inside_a_function():
    other = flow.items([1])
    with pytest.raises(fastwc.FastwcError, match="join it, or collect it first"):
        flow.items([1]).map(lambda _: other.count()).collect(workers=0)


def test_an_item_that_cannot_be_pickled(on):
    with pytest.raises(fastwc.FastwcError, match=r"item cannot be pickled.*generator"):
        flow.items([3]).map(lambda n: (m for m in range(n))).collect(**on)


def test_an_item_that_is_no_pair(on):
    with pytest.raises(fastwc.FastwcError, match=r"reduce_by_key\(add\).* pairs.* the str 'ab'"):
        flow.items(["ab"]).reduce_by_key(add).collect(**on)


@pytest.mark.parametrize("item", ["ab", (1, 2, 3), {"a": 1, "b": 2}, 7, None])
def test_every_step_on_pairs_refuses_what_is_no_pair(item):
    bad, good = flow.items([item]), flow.items([[1, 2]])
    for dataset in (bad.map_values(str), bad.group_by_key(), good.join(bad), bad.cogroup(good)):
        with pytest.raises(fastwc.FastwcError, match=f"but got the {type(item).__name__} "):
            dataset.collect(workers=0)


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda d: d.map(3), "map needs a function, not 3"),
        (lambda d: d.join([(1, 2)]), "join needs a dataset"),
        (lambda d: d.join(d, "lefr"), "did you mean left"),
        (lambda d: d.repartition(0), "n must be a whole number"),
        (lambda d: d.sample(10), "fraction must be a number from 0 to 1"),
        (lambda d: d.take(-1), "n must be a whole number"),
        (lambda d: d.collect(worker=2), "did you mean workers"),
        (lambda d: d.iterate(memory="much"), "memory must be a size"),
        (lambda d: d.collect(checkpoint="saved"), "checkpoint is for word counts"),
        (lambda d: d.collect(workers=0, cluster="tcp://127.0.0.1:1"), "cannot go with cluster"),
        (lambda d: d.map(lambda _: 1 / 0).count_tokens(lowr=True), "did you mean lower"),
        (lambda d: d.count_tokens(workers=0), "one is tuple"),
        (lambda d: d.map(flow.side_file).save_text("s3://bucket/out"), "a local folder"),
        (lambda d: flow.items(["x"]).map(flow.side_file).count(workers=0), "add it to files="),
        (lambda d: flow.side_file("x"), "only inside a function"),
        (lambda d: flow.items(3), "needs an iterable"),
        (lambda d: flow.text("a", partitions=0), "partitions must be a whole number"),
        (lambda d: flow.text("a", encoding="utf-9"), "utf-9"),
    ],
)
def test_wrong_usage_is_a_value_error_that_says_why(call, message):
    with pytest.raises(ValueError, match=message) as caught:
        call(flow.items([(1, 2)]))
    assert isinstance(caught.value, fastwc.FastwcError)


def test_missing_files_are_reported_before_any_work(tmp_path):
    early = flow.items([1]).map(lambda n: ((tmp_path / "ran").touch(), n)).group_by_key()
    with pytest.raises(FileNotFoundError, match="absent"):
        early.union(flow.text(tmp_path / "absent.txt")).collect(workers=0)
    with pytest.raises(FileNotFoundError, match="absent"):
        early.collect(workers=0, files=[tmp_path / "absent.txt"])
    assert os.listdir(tmp_path) == []


def test_side_files_must_differ_in_name(tmp_path):
    files = [tmp_path / "list", tmp_path / "more" / "list"]
    for file in files:
        file.parent.mkdir(exist_ok=True)
        file.touch()
    with pytest.raises(ValueError, match="have the same name"):
        flow.items([1]).collect(files=files)


def test_a_save_that_fails_leaves_nothing(on, tmp_path):
    with pytest.raises(ZeroDivisionError):
        flow.items([2, 1, 0], 3).map(lambda n: 1 / n).save_text(tmp_path / "out", **on)
    assert os.listdir(tmp_path) == []


def test_a_save_fills_an_empty_folder_but_replaces_nothing(tmp_path):
    flow.items(["elm"]).save_text(tmp_path, workers=0)
    for target in (tmp_path, tmp_path / "part-00000"):
        with pytest.raises(ValueError, match="already exists"):
            flow.items(["oak"]).save_text(target, workers=0)
    with pytest.raises(fastwc.FastwcError, match="a/b: cannot be written: No such file"):
        flow.items(["oak"]).save_text(tmp_path / "a/b", workers=0)
    assert [file.read_text() for file in tmp_path.iterdir()] == ["elm\n"]


@pytest.mark.parametrize(
    ("item", "message"), [("a\nb", "one line"), ((1, "b\r"), "one line"), ("\ud800", "surrogate")]
)
def test_a_save_refuses_an_item_that_would_not_read_back(tmp_path, item, message):
    with pytest.raises(fastwc.FastwcError, match=message):
        flow.items([item]).save_text(tmp_path / "out", workers=0)
