"""A column's value, as a token or a group, is in NFC."""

import json
import unicodedata

import pyarrow as pa
import pytest
from pyarrow import parquet
from routes import both_paths

import fastwc
from fastwc import flow

APART, JOINED = "e\u0301rable", "\u00e9rable"
TEXTS = {
    "a.csv": f"tree,n\n{APART},1\n{JOINED},2\n",
    "a.jsonl": f'{json.dumps({"tree": [APART], "n": 1})}\n{{"tree": "{JOINED}", "n": 2}}\n',
    "a.log": f"tree={APART} n=1\ntree={JOINED} n=2\n",
}


@both_paths
@pytest.mark.parametrize("name", [*TEXTS, "a.parquet"])
def test_two_spellings_of_an_accent_are_one_value(write, kernel, name):
    path = write(TEXTS.get(name, ""), name)
    if name not in TEXTS:
        parquet.write_table(pa.table({"tree": [APART, JOINED], "n": [1, 2]}), path)
    options = {"kernel": kernel, "records": "logfmt" if name == "a.log" else None}
    assert fastwc.count(path, field="tree", **options) == {JOINED: 2}
    assert fastwc.count(path, field="tree[:1]", **options) == {"é": 2}
    grouped = fastwc.count(path, field="n", by="tree", **options)
    assert list(grouped) == [(JOINED, "1", 1), (JOINED, "2", 1)]
    for spelling in (APART, JOINED):
        where = f"tree = {spelling}"
        assert fastwc.count(path, field="n", where=where, **options) == {"1": 1, "2": 1}
        assert fastwc.count(path, column="tree", where=where, **options) == {APART: 1, JOINED: 1}


@both_paths
def test_dicts_plain_lines_and_named_utf8_keep_their_spellings(write, kernel):
    path, both = write(TEXTS["a.csv"], "a.csv"), {APART: 1, JOINED: 1}
    records = flow.records(path, columns=["tree"], where=f"tree = {JOINED}", kernel=kernel)
    assert records.collect() == [{"tree": APART}, {"tree": JOINED}]
    assert fastwc.count(path, field="tree", encoding="utf-8", kernel=kernel) == both
    lines = write(f"{APART} 1\n{JOINED} 2\n")
    assert fastwc.count(lines, field=1, where="2 > 0", kernel=kernel) == both


def test_no_character_that_nfc_changes_passes_for_a_plain_one(write):
    codes = [*range(0xA1, 0xD800), *range(0xF900, 0xFB50), *range(0x1D15E, 0x1D1C1)]
    values = [f"{code:x}e{chr(code)}" for code in codes]
    path = write("\n".join(json.dumps({"v": value}) for value in values), "a.jsonl")
    assert set(fastwc.count(path, field="v")) == {unicodedata.normalize("NFC", v) for v in values}
