"""`--where` and `--sum` take values for what they say, or refuse them with the cure."""

import datetime as dt
import json
import os
from decimal import Decimal

import pyarrow as pa
import pytest
from pyarrow import parquet
from routes import both_paths, ignoring_warnings, on_routes

import fastwc
from fastwc import flow
from fastwc.errors import FastwcError, FastwcWarning, InputError, UsageError

pytestmark = ignoring_warnings

ACCESS = "".join(
    f'192.0.2.1 - - [{day}/2025:00:30:00 +0100] "GET /{day[3:]} HTTP/1.1" 200 5\n'
    for day in ("28/Jan", "20/Feb", "03/Mar")
)


@pytest.fixture
def column(write):
    """Write a file whose column `v` has some values, and whose `id` has a letter for each."""

    def column(values, name="a.tsv"):
        rows = zip("abcdefghij", values, strict=False)
        if name.endswith(".jsonl"):
            return write("".join(json.dumps({"id": id, "v": v}) + "\n" for id, v in rows), name)
        mark = "," if name.endswith(".csv") else "\t"
        return write("".join(f"{id}{mark}{v}\n" for id, v in [("id", "v"), *rows]), name)

    return column


def passing(path, where, **options):
    return "".join(sorted(fastwc.count(path, field="id", where=where, **options)))


@both_paths
@pytest.mark.parametrize(
    ("values", "where", "ids"),
    [
        ([10, 2, 700], "v > 5 and v < 100", "a"),
        ([10, 2, 700], "v>5 AND id!=a", "c"),
        ([10, 2, 700], "v > 1,000", ""),
        ([10, 2, 700], "v == 10", "a"),
        ([10, 2, 700], "v <> 10", "bc"),
        ([10, 2, 700], "v in 700, 1e1,3", "ac"),
        ([10, 2, 700, "NA"], "v not in (2, 700)", "ad"),
        (["10.0", "010", "１０"], "v = 10", "abc"),
        (["10.0", "10", "x"], "v = '10'", "b"),
        (["", "-", "na", "N/A", "#n/a", "NaN", "NULL", "None", "\\N", 0], "v <= 0", "j"),
        (["$5", "$7.50", "-$9"], "v > 6", "b"),
        (["$5", "$7.50"], "v > $6", "b"),
        (["1,5 kg", "1.200,25 kg"], "v >= 1.5kg", "ab"),
        (["1,5", "2,25"], "v > 1,75", "b"),
        (["1e-30", "0", "1e30"], "v > 1e-31 and v < 2e30", "ac"),
        (["5ms", "60ms", "1200ms", "2m30s"], "v > 500ms", "cd"),
        (["5ms", "1200ms"], "v > 1", "b"),
        (["13/1/2025", "1/2/2026"], "v >= 2025-06-01", "b"),
        (["1/13/2025", "1/2/2026", "2/1/2026"], "v > 1/3/2026", "c"),
        (["2025-03-01T12:00+01:00", "2025-03-01T11:30Z"], "v > 2025-03-01 12:15", "b"),
        (["2025-03-01 12:00", "2025-03-01 14:00"], "v = 2025-03-01T15:00+03:00", "a"),
        (["2025-03-01", "2025-03-02"], "v > 1740830400", "b"),
        ([1740830400000, 1740916800000], "v >= 2025-03-02", "b"),
        (
            ["Sat, 1 Mar 2025 07:00:00 EST", "Sat, 1 Mar 2025 11:00:00 GMT"],
            "v > 2025-03-01 6:30",
            "a",
        ),
        (["9:05", "10:30:00"], "v < 10:00", "a"),
        (["7b", "large", "7.0b"], "v = 7b", "ac"),
        (["192.168.100.200", "10.0.0.1"], "v = 192.168.100.200", "a"),
        (["salt and pepper", "salt"], "v = salt and pepper", "a"),
        (["a or b = c", "a"], "v = 'a or b = c' and id = a", "a"),
        (["a,b", "a", "c"], "v in 'a,b', c", "ac"),
        (["TRUE", "true", "false"], "v = True", "ab"),
    ],
)
def test_value_decides_how_to_compare(column, kernel, values, where, ids):
    assert passing(column(values), where, kernel=kernel) == ids


@both_paths
def test_the_types_of_json_need_no_spelling(write, column, kernel):
    assert passing(column([True, False], "a.jsonl"), "v != True", kernel=kernel) == "b"
    path = write('{"id": "a", "v": 1.200}\n{"id": "b", "v": "1,5"}\n{"id": "c", "v": 300}\n')
    assert passing(path, "v < 1.3", kernel=kernel) == "a"


@pytest.mark.parametrize(
    ("values", "where", "message"),
    [
        ([1], "v = 1 or v = 2", "NAME in A,B"),
        ([1], "v = 1 or 2", "no number or time"),
        ([1], "v => 1", "write >= for =>"),
        ([1], "v =< 1", "write <= for =<"),
        ([1], "v > 1 and < 5", "no number or time"),
        *(
            ([1], f"v > {value}", "no number or time")
            for value in ("1_000", "0x10", "(5)", "today")
        ),
        *(
            ([1], f"v > {value}", "no number or time")
            for value in ("2025-02-30", "3/1/25", "25:61")
        ),
        ([1], "v > 5MB", "has the unit MB, but the column has none"),
        (["3KB", "10MB"], "v > 5KB", "line 3: .* '10MB' is not a number in KB"),
        ([300], "v > 500ms", "line 2: .* '300' is not a duration"),
        ([1, "many"], "v = 1", "line 3: .* 'many' is not a number; quotes"),
        (["2025-03-01"], "v > 5", "line 2: .* is not a number"),
        (["2025-03-01 10:00"], "v > 09:00", "is not a time of day"),
        (["2025-03-01"], "v > 3/1/2025", "its day or its month first"),
        (["2025-03-01"], "v > Mar 1", "has no year"),
        (["1.200", "300"], "v > 5", "'1.200', whose mark .* decimal="),
        (["1,5"], "v > 1,000", "two readings .* decimal="),
        (["3/1/2025", "4/1/2025"], "v > 2025-02-01", "'3/1/2025', whose day .* time_format="),
        (["1.3.2025"], "v > 2025-02-01", "time_format= %d.%m.%Y or %m.%d.%Y"),
        (["2025-03-01 10:00"], "v > 3pm", "is not a time of day"),
    ],
)
def test_what_could_be_misread_is_refused(column, values, where, message):
    with pytest.raises(FastwcError, match=message):
        passing(column(values), where)


@both_paths
def test_the_options_settle_what_the_file_does_not(column, kernel):
    numbers, dates = column(["1.200", "300"]), column(["3/1/25 1PM", "1/3/25 1AM"], "b.tsv")
    assert passing(numbers, "v > 500", decimal=",", kernel=kernel) == "a"
    assert passing(numbers, "v > 500", decimal=".", kernel=kernel) == ""
    assert passing(dates, "v < 2025-02-01", time_format="%d/%m/%y %I%p", kernel=kernel) == "a"
    assert passing(dates, "v < 2/1/25 1AM", time_format="%m/%d/%y %I%p", kernel=kernel) == "b"
    timed = column(["1.3.2025 10:00", "3.1.2025"], "d.tsv")
    assert passing(timed, "v > 2025-03-01 09:00", time_format="%d.%m.%Y", kernel=kernel) == "a"
    local = column(["2025-01-01 12:00", "2025-07-01 12:00"], "c.tsv")
    noon = "v in 2025-01-01T11:00Z, 2025-07-01T10:00Z"
    assert passing(local, noon, time_zone="Europe/Paris", kernel=kernel) == "ab"
    assert passing(local, noon, time_zone="+01:00", kernel=kernel) == "a"


@pytest.mark.parametrize("options", [{"decimal": ";"}, {"time_zone": "Mars"}, {"time_format": "d"}])
def test_wrong_options_are_refused_by_name(column, options):
    with pytest.raises(UsageError, match=next(iter(options))):
        passing(column([1]), "v > 0", **options)


@both_paths
@on_routes()
@pytest.mark.parametrize("since", ["2025-02-15", "15/Feb/2025", "2025-02-20 00:30"])
def test_an_access_log_is_compared_in_its_own_offset(write, kernel, route, since):
    path, options = write(ACCESS), {"kernel": kernel, **route}
    later = {"/Feb": 1, "/Mar": 1}
    assert fastwc.count(path, field="path", where=f"time >= {since}", **options) == later
    assert fastwc.count(path, field=7, where=f"4-5 >= {since}", **options) == later


@both_paths
@pytest.mark.parametrize("files", [2, 40])
def test_the_first_file_gives_the_zone_of_all(write, tmp_path, kernel, files):
    write('{"id": "a", "v": "2025-03-01T12:00+05:00"}\n', "logs/00.jsonl")
    for number in range(1, files):
        write('{"id": "b", "v": "2025-03-01T08:00Z"}\n', f"logs/{number:02}.jsonl")
    where = "v >= 2025-03-01 12:30"
    assert passing(tmp_path / "logs", where, kernel=kernel) == "b"
    assert flow.records(tmp_path / "logs", where=where, kernel=kernel).count() == files - 1


@both_paths
@pytest.mark.parametrize("files", [2, 40])
def test_each_small_file_has_its_own_spelling(write, tmp_path, kernel, files):
    for number in range(files):
        values = ["1,5", "1.000"] if number % 2 else ["2.5", "1.000"]
        write("".join(f'{{"t": "elm", "v": "{v}"}}\n' for v in values), f"d/{number}.jsonl")
    summary = fastwc.count(tmp_path / "d", field="t", sum="v", kernel=kernel)
    assert summary == [("elm", 2 * files, 1005 * files // 2)]


@both_paths
def test_a_field_of_plain_lines_just_fails_the_test(write, kernel):
    path = write("name size\na 1,200.5\nb 3rd\nc 4th\nd 7\ne\n")
    assert fastwc.count(path, field=1, where="2 > 0", kernel=kernel) == {"a": 1, "d": 1}


@both_paths
def test_a_misfit_is_invalid_only_if_the_other_conditions_pass(column, kernel):
    path = column([1, "many"])
    assert passing(path, "v > 0 and id = a", kernel=kernel) == "a"
    with pytest.warns(FastwcWarning, match="1 skipped .* line 3"):
        assert passing(path, "v != 5", skip_invalid=True, kernel=kernel) == "a"


@both_paths
def test_the_year_of_syslog_turns(write, kernel):
    path = write("Dec 31 23:59:59 old\nJan  1 00:00:01 new\n")
    os.utime(path, (0, dt.datetime(2025, 1, 2, tzinfo=dt.UTC).timestamp()))
    for where in ("1-3 >= 2025-01-01", "1-3 > Dec 31 23:59:59"):
        assert fastwc.count(path, field=4, where=where, kernel=kernel) == {"new": 1}


TIMES = [dt.datetime(2020, 1, 1, 5), None, dt.datetime(2020, 1, 1, 23)]


@both_paths
@pytest.mark.parametrize(
    ("values", "where"),
    [
        (pa.array(TIMES, pa.timestamp("ms")), "v >= 2020-01-01 12:00:00"),
        (pa.array(TIMES, pa.timestamp("ns", "Asia/Tokyo")), "v = 2020-01-02 08:00"),
        (pa.array([0, None, 3_000_000], pa.date32()), "v > 9999-12-31"),
        (pa.array([1, None, 7200], pa.time32("s")), "v > 01:59"),
        (pa.array([5, None, 1200], pa.duration("ms")), "v > 500ms"),
        (pa.array([0, None, 1740830400]), "v > 2025-01-01"),
        (pa.array([0.1, float("nan"), 0.30000000000000004]), "v > 0.3"),
        (pa.array([0, -float("inf"), 1e-300]), "v > 0"),
        (pa.array([0.3, None, 0.1], pa.float32()), "v = 0.1"),
        (pa.array([1, None, 2**64 - 1], pa.uint64()), "v > 1e19"),
        (pa.array([Decimal("1.200"), None, Decimal("1.201")]), "v > 1.2"),
        (pa.array([[1], [], [2, 9]]), "v = 9"),
        (pa.array(["1,5", None, "1.200"]).dictionary_encode(), "v > 2"),
    ],
)
def test_the_types_of_a_table(tmp_path, kernel, values, where):
    path = tmp_path / "a.parquet"
    parquet.write_table(pa.table({"id": [*"abc"], "n": [0.5, 1.5, 2.5], "v": values}), path)
    assert passing(path, where, kernel=kernel) == "c"
    assert fastwc.count(path, field="n", where=where, kernel=kernel) == {"2.5": 1}


@both_paths
def test_the_value_of_a_folder_is_read_too(tmp_path, kernel):
    for id, folder in {"a": "month=01/day=2025-01-31", "b": "month=10/day=2025-10-01"}.items():
        (tmp_path / "t" / folder).mkdir(parents=True)
        parquet.write_table(pa.table({"id": [id]}), tmp_path / "t" / folder / "p.parquet")
    assert passing(tmp_path / "t", "month = 1", kernel=kernel) == "a"
    assert passing(tmp_path / "t", "day > 2025-2-1", kernel=kernel) == "b"


@both_paths
@pytest.mark.parametrize(
    ("values", "name", "total"),
    [
        (['"1,200"', 900, "#N/A"], "a.csv", "2100"),
        (["1.200", 300], "a.csv", "301.2"),
        (["$5", "$7.50"], "a.csv", "12.5"),
        (["1,5", "2,25"], "a.tsv", "3.75"),
        (["5ms", "60ms", "1200ms"], "a.tsv", "1.265"),
    ],
)
def test_sums(column, kernel, values, name, total):
    summary = fastwc.count(column(values, name), field="id[:0]", sum="v", kernel=kernel)
    assert summary == [("", len(values), Decimal(total))]


def test_files_in_different_units_are_not_added(column):
    paths = [column(["$5"], "a.tsv"), column(["5 €"], "b.tsv")]
    with pytest.raises(InputError, match=r"numbers in \$ in .*a.tsv, but numbers in € in .*b.tsv"):
        fastwc.count(paths, field="id", sum="v")
