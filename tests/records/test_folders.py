"""Which files of a folder hold records."""

import shutil
from functools import partial

import pyarrow as pa
import pyarrow.parquet
import pytest
from routes import both_paths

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
    for name in ("q.json._COPYING_", "_temporary/0/p.json", "_committed_12", "dataset_info.json"):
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


@pytest.mark.parametrize("include", [None, "*.parquet"])
@pytest.mark.parametrize(
    "inputs", [".", "t", "t/data", "t/**/*.parquet", "t/data/y=1/p.parquet", "link", "t.tar"]
)
@pytest.mark.parametrize(
    ("log", "kind"),
    [
        ("_delta_log/0.json", "Delta"),
        (".hoodie/hoodie.properties", "Hudi"),
        ("metadata/v1.metadata.json", "Iceberg"),
    ],
)
def test_a_table_with_a_log_of_deletions_is_refused(write, tmp_path, log, kind, inputs, include):
    write("{}", f"t/{log}")
    pyarrow.parquet.write_table(pa.table({"t": ["elm"]}), path := write("", "t/data/y=1/p.parquet"))
    (tmp_path / "link").symlink_to(path)
    shutil.make_archive("t", "tar", "t")
    with pytest.raises(fastwc.FastwcError, match=f"belongs to an? {kind} table"):
        fastwc.count(inputs, field="t", include=include)
    with pytest.raises(fastwc.FastwcError, match=kind):
        flow.records(inputs, include=include).collect(workers=0)


def test_a_folder_called_metadata_makes_no_table_and_a_log_may_be_named(write):
    write('{"t":"oak"}\n', "a/metadata/notes.json")
    pyarrow.parquet.write_table(pa.table({"t": ["elm"]}), "a/p.parquet")
    assert fastwc.count("a", field="t") == {"elm": 1, "oak": 1}
    write('{"t":"ash"}\n', "t/_delta_log/0.json")
    assert fastwc.count("t/_delta_log", field="t") == {"ash": 1}


ACCESS = '192.0.2.1 - - [01/Dec/2026:02:00:00 +0000] "GET / HTTP/1.1" {} 5\n'
PARTS = {
    "p.csv": "status,n\n200,1\n404,2\n",
    "p.jsonl": '{"status":"200"}\n{"status":"404"}\n',
    "p.json": '[{"status":"200"},\n{"status":"404"}]',
    "logfmt.log": "status=200 n=1\nstatus=404 n=2\n",
    "access.log": ACCESS.format(200) + ACCESS.format(404),
    "p.parquet": "",
}


@both_paths
@pytest.mark.parametrize("days", [2, 40])
@pytest.mark.parametrize("name", PARTS)
def test_folders_give_columns_to_every_format(write, kernel, name, days):
    for day in range(days):
        path = write(PARTS[name], f"u/city=New%20York/status=0/day={day}/{name}")
        if not PARTS[name]:
            pyarrow.parquet.write_table(pa.table({"status": ["200", "404"]}), path)
    count = partial(fastwc.count, "u", kernel=kernel)
    assert count(field="day") == {str(day): 2 for day in range(days)}
    assert count(field="city[:3]") == {"New": 2 * days}
    assert count(field="status", where="day = 1") == {"200": 1, "404": 1}
    assert count(field="status", by="day")[:2] == [("0", "200", 1), ("0", "404", 1)]
    assert count(field="city,day", where="day = 1") == [("New York", "1", 2)]
    first = flow.records("u").collect(workers=0)[0]
    assert (first["status"], first["city"], first["day"]) == ("200", "New York", "0")
    picked = flow.records("u", columns=["day", "status"], where="day = 1").collect(workers=0)
    assert picked == [{"day": "1", "status": "200"}, {"day": "1", "status": "404"}]
