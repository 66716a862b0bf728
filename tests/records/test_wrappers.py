"""A JSON document that is one object around one array of records."""

import gzip
import json

import pandas as pd
import pytest
from routes import both_paths

import fastwc
from fastwc import flow
from fastwc.errors import InputError
from fastwc.inputs.records.json.framing import SEPARATOR, PythonFramer, whole_records
from fastwc.inputs.records.json.wrappers import Unwrapper

TREES = [{"tree": "elm", "n": 1, "x": ']}"\\'}, {"tree": "oak", "n": 20, "x": [{"tree": "no"}]}]
PAGE = {"note": 'a [{" b', "ids": [1, [2]], "data": TREES, "next": {"page": 2}}
BEYOND_HEAD = [{"tree": "elm", "x": "q" * 1000}] * 1100


@both_paths
@pytest.mark.parametrize("indent", [None, 1])
@pytest.mark.parametrize("pack", [bytes, gzip.compress])
@pytest.mark.parametrize("prefix", ["", "data."])
def test_a_column_may_have_the_name_of_the_array_in_front(write, kernel, indent, pack, prefix):
    path = write(pack(json.dumps(PAGE, indent=indent).encode()))
    options = {"field": f"{prefix}tree", "sum": f"{prefix}n", "kernel": kernel}
    assert list(fastwc.count(path, **options)) == [("oak", 1, 20), ("elm", 1, 1)]
    found = fastwc.count(path, by="next.page", where=f"{prefix}n < 5", **options)
    assert list(found) == [("2", "elm", 1, 1)]


def test_the_records_are_the_same_wherever_the_text_is_cut():
    text = json.dumps({"hits": PAGE}, indent=1).encode() * 2
    for size in (1, 2, 3, 7, 1000):
        pieces = [text[at : at + size] for at in range(0, len(text), size)]
        unwrapper = Unwrapper(PythonFramer(), "a", ("hits", "data"), is_only=True)
        framed = b"".join(whole_records(pieces, unwrapper, "a"))
        assert [json.loads(f) for f in framed.split(SEPARATOR) if f.strip()] == TREES * 2
        assert framed.count(b"\n") == text.count(b"\n")


def test_a_flow_gets_the_records_unless_the_file_is_json_lines(write):
    assert flow.records(write(json.dumps(PAGE), "a.json")).collect() == TREES
    assert flow.records(write(json.dumps(PAGE), "a.jsonl")).collect() == [PAGE]
    assert flow.records(write(f"{json.dumps(PAGE)}\n" * 2)).collect() == [PAGE] * 2


def test_a_list_of_columns_is_no_second_array_of_records(write):
    texts = (
        pd.DataFrame(TREES).to_json(orient="table"),
        json.dumps({"meta": [{"name": "n"}], **PAGE}),
    )
    for text in texts:
        assert fastwc.count(write(text), field="tree") == {"elm": 1, "oak": 1}


def test_a_name_that_both_have_is_refused_with_two_that_work(write):
    path = write(json.dumps({"tree": "all", "data": TREES}))
    with pytest.raises(InputError, match=r"name data\.tree for the records, or \.tree for"):
        fastwc.count(path, field="tree")
    assert fastwc.count(path, field="data.tree") == {"elm": 1, "oak": 1}
    assert fastwc.count(path, field=".tree") == {"all": 1}


def test_a_second_array_is_never_left_out_silently(write):
    path = write(json.dumps({"train": BEYOND_HEAD, "test": TREES}))
    with pytest.raises(InputError, match="the arrays of records 'train' and 'test'"):
        fastwc.count(path, field="tree")
    assert fastwc.count(path, field="train.tree") == {"elm": 1100}
    assert fastwc.count(path, field="test.tree") == {"elm": 1, "oak": 1}


@pytest.mark.parametrize(
    ("end", "message"),
    [
        (', {"tree": tru}]}', "line 2: not valid JSON"),
        ("]", "line 2: .*not closed"),
        ('], "next": tru}', "the JSON around the records is not valid"),
        ("]} junk", "not valid"),
    ],
)
def test_damage_is_an_error(write, end, message):
    with pytest.raises(InputError, match=message):
        fastwc.count(write(f'{{"data":\n{json.dumps(BEYOND_HEAD)[:-1]}{end}'), field="tree")


def test_the_document_may_be_longer_than_a_record(write):
    path = write(json.dumps({"page": 1, "data": BEYOND_HEAD * 62}))
    assert fastwc.count(path, field="tree") == {"elm": 68_200}
    with pytest.raises(InputError, match=r"limit of 64 MiB; .* named as data\.NAME"):
        fastwc.count(path, field="tree", by="page")
