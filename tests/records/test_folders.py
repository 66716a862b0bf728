"""Which files of a folder hold records."""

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
