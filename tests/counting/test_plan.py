"""The plan is a value: these tests run no count."""

import pytest

from fastwc.counting.line_formats import LINE_FORMATS
from fastwc.counting.plan import Workload, make_plan
from fastwc.counting.query import TextFile
from fastwc.options.request import parse
from fastwc.runtime.machine import Machine

MB, GB = 10**6, 10**9
PIPE = Workload(0, None, kinds=frozenset({"stream"}))


def a_file(size, kind="text"):
    return Workload(size, size, size, frozenset({kind}), files=1)


def plan(workload, cpus=8, available=32 * GB, engine=None, output=None, **options):
    query, settings, _ = parse(options)
    machine = Machine(cpus, available, engine)
    return make_plan(query._replace(output=output), settings, workload, machine)


@pytest.mark.parametrize(
    ("workload", "options", "engine", "workers"),
    [
        (a_file(1000), {}, "memory", 1),
        (a_file(12 * MB), {}, "memory", 1),
        (a_file(12 * MB), {"kernel": "python"}, "pool", 8),
        (a_file(12 * MB), {"ngram": 2}, "pool", 8),
        (a_file(MB)._replace(prior=50 * MB), {}, "pool", 8),
        (a_file(1000), {"memory": "1GB"}, "inline", 1),
        (a_file(1000), {"reduces": 3}, "inline", 1),
        (a_file(1000), {"workers": 3}, "pool", 3),
        (a_file(1000), {"checkpoint": "kept"}, "pool", 4),
        (a_file(13 << 20), {"workers": 64}, "pool", 13),
        (a_file(13 << 20), {"cpus": 64}, "pool", 13),
        (a_file(MB), {"workers": 64, "chunk_size": 1000}, "pool", 64),
        (PIPE, {"workers": 64}, "pool", 64),
        (a_file(GB), {}, "pool", 8),
        (a_file(GB), {"memory": "200MB"}, "pool", 2),
        (a_file(GB, "parquet"), {"memory": "200MB"}, "pool", 1),
        (PIPE, {}, "pool", 8),
        (a_file(1000), {"engine": "cluster", "cpus": 40}, "cluster", 40),
    ],
)
def test_the_engine_follows_the_input_and_the_options(workload, options, engine, workers):
    assert plan(workload, **options)[1:3] == (engine, workers)


def test_no_more_reducers_run_than_the_input_can_use():
    workloads = [a_file(16), a_file(64 << 20), a_file(GB), PIPE]
    divisions = [plan(workload, reduces=4096).division for workload in workloads]
    assert [division.reduces for division in divisions] == [16, 1024, 4096, 4096]
    assert divisions[0].partitions == 16


def test_the_same_question_gives_an_equal_plan():
    assert plan(a_file(GB), k=10) == plan(a_file(GB), k=10) != plan(a_file(GB))


def test_partitions_and_buffers_grow_with_the_input():
    plans = [plan(a_file(size)) for size in (1000, 10 * MB, 400 * MB, 1000 * GB)]
    assert [each.division.partitions for each in plans] == [1, 69, 441, 1024]
    assert plans[0].most_text == 1000


def test_each_worker_gets_the_same_number_of_chunks_and_none_is_large():
    assert plan(a_file(800 * MB)).division.chunk_size == 100 * MB
    assert plan(a_file(2400 * MB)).division.chunk_size == 150 * MB


def test_reducers_that_are_asked_for_each_have_a_partition():
    division = plan(a_file(1000), reduces=7).division
    assert (division.partitions, division.reduces) == (7, 7)


def test_tasks_share_what_the_processes_leave_of_the_memory():
    assert plan(a_file(GB), memory="200MB").task_memory == 50 * MB
    assert "using 214 MB" in plan(a_file(GB), memory="200MB", workers=4).warning


@pytest.mark.parametrize(
    ("workload", "options", "reason"),
    [
        (a_file(GB), {"k": 10}, ""),
        (a_file(GB), {}, "every token is wanted"),
        (a_file(GB), {"k": 10, "kernel": "python"}, "the python kernel has none"),
        (a_file(1000), {"k": 10}, "the input is small"),
        (a_file(GB)._replace(prior=100), {"k": 10}, "saved counts are added"),
        (PIPE, {"k": 10}, "the input cannot be sampled"),
        (a_file(GB, "parquet"), {"k": 1000, "tokens": "words", "lower": True, "ngram": 2}, ""),
        (a_file(GB), {"k": 10, "tokens": "graphemes"}, "every span is refined after it is counted"),
        (a_file(GB), {"k": 10_000}, "k is above 8192"),
    ],
)
def test_the_plan_says_why_there_is_no_sieve(workload, options, reason):
    assert plan(workload, **options).no_sieve == reason


def test_a_small_k_takes_a_heap_and_any_other_ranges():
    orders = [plan(PIPE, k=k).order for k in (0, 10, 4096, 4097, None)]
    assert orders == ["heap", "heap", "heap", "ranges", "ranges"]


@pytest.mark.parametrize(
    ("options", "expected"),
    [
        ({}, True),
        ({"k": 10}, False),
        ({"checkpoint": "kept"}, False),
        ({"engine": "cluster"}, False),
        ({"kernel": "python"}, False),
    ],
)
def test_local_workers_write_a_text_file_themselves(options, expected):
    output = TextFile("counts.tsv", LINE_FORMATS["tsv"])
    assert plan(a_file(GB), output=output, **options).workers_write is expected


def test_a_plan_prints():
    assert plan(a_file(800 * MB), k=10, kernel="portable").describe() == [
        "kernel portable, 8 workers",
        "plan: pool engine, chunks of 100,000,000 bytes, 134 MB for each task",
        "plan: the sieve, and if it fails: partitions 625, reducers 8, ranked by heap",
    ]
