"""Which files of a folder hold records."""

import shutil

import pyarrow as pa
import pytest

import fastwc
from fastwc import flow

pytestmark = pytest.mark.filterwarnings("error::fastwc.FastwcWarning")


@pytest.fixture(autouse=True)
def _in_tmp_path(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.mark.parametrize("others", [0, 40])
@pytest.mark.parametrize("inputs", ["u", "u/*"])
def test_only_known_markers_are_left_out(write, tmp_path, inputs, others):
    write('{"t":"elm"}\n', "u/_day=1/part-0.json")
    write("t\noak\n", "u/_a.csv")
    for n in range(others):
        write('{"t":"elm"}\n', f"u/{n}.json")
    for name in ("q.json._COPYING_", "_temporary/0/p.json", "_committed_12", "_SUCCESS"):
        write('{"t":"ash"}\n', f"u/{name}")
    assert fastwc.count(inputs, field="t") == {"elm": 1 + others, "oak": 1}
    assert len(flow.records(inputs).collect(workers=0)) == 2 + others


def test_a_marker_that_is_named_without_its_neighbours_is_read(write):
    write('{"t":"ash"}\n', "u/_temporary/0/p.json")
    write('{"t":"elm"}\n', "v/p.json")
    assert fastwc.count(["u/_temporary", "v"], field="t") == {"ash": 1, "elm": 1}


def write_stream(path, texts):
    table = pa.table({"text": texts})
    with pa.ipc.new_stream(path, table.schema) as writer:
        writer.write_table(table)


@pytest.mark.parametrize("inputs", ["d", "d/*.arrow", "d.zip"])
@pytest.mark.parametrize("sign", ["state.json", "dataset_info.json"])
def test_what_a_dataset_has_cached_is_not_counted_again(write, inputs, sign):
    write("{}", f"d/{sign}")
    for name in ("data-00000-of-00001", "cache-cb0f3a7a69cf25a3"):
        write_stream(f"d/{name}.arrow", ["elm oak"])
    shutil.make_archive("d", "zip", "d")
    assert fastwc.count(inputs, column="text", include="*.arrow") == {"elm": 1, "oak": 1}
    assert fastwc.count("d/cache-*", column="text") == {"elm": 1, "oak": 1}


def test_a_file_called_cache_counts_outside_a_dataset():
    for name in ("a", "cache-1"):
        write_stream(f"{name}.arrow", ["elm"])
    assert fastwc.count(".", column="text") == {"elm": 2}
