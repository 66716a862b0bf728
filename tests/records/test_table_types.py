"""A column of a table gives what its writer meant, or is refused."""

from datetime import datetime

import pyarrow as pa
import pytest
from pyarrow import parquet
from routes import both_paths

import fastwc


@pytest.fixture
def int96(tmp_path):
    def write(times, **options):
        path = tmp_path / "spark.parquet"
        parquet.write_table(pa.table(times), path, use_deprecated_int96_timestamps=True, **options)
        return path

    return write


@both_paths
@pytest.mark.parametrize("options", [{"store_schema": False}, {"row_group_size": 1}], ids=str)
def test_int96_times_keep_any_year(int96, kernel, options):
    times = [datetime(9999, 12, 31), None, datetime(1, 1, 2), datetime(1960, 1, 2, 0, 0, 0, 5)]
    path = int96({"t": times, "s": [{"all": [time]} for time in times]}, **options)
    texts = ["9999-12-31T00:00:00", "0001-01-02T00:00:00", "1960-01-02T00:00:00.000005"]
    for name in ("t", "s.all"):
        assert fastwc.count(path, field=name, kernel=kernel) == dict.fromkeys(texts, 1)


def test_int96_times_keep_their_nanoseconds_or_are_refused(int96):
    path = int96({"t": pa.array([7], pa.timestamp("ns")), "end": [datetime(9999, 12, 31)]})
    assert fastwc.count(path, field="t") == {"1970-01-01T00:00:00.000000007": 1}
    with pytest.raises(fastwc.FastwcError, match="both nanoseconds and years outside"):
        fastwc.count(path, field="t", by="end")
