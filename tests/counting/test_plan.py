"""The plan is a value: these tests run no count."""

import re
from math import ceil

import pytest

from fastwc.counting.line_formats import LINE_FORMATS
from fastwc.counting.plan import Workload, make_plan
from fastwc.counting.query import TextFile
from fastwc.options.request import parse
from fastwc.runtime.machine import Machine

MB, GB = 10**6, 10**9
SIZES = [1 << power for power in range(10, 40)]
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
        (a_file(MB), {}, "memory", 1),
        (a_file(MB)._replace(prior=GB), {}, "pool", 8),
        (a_file(1000), {"memory": "1GB"}, "inline", 1),
        (a_file(1000), {"reduces": 3}, "inline", 1),
        (a_file(1000), {"workers": 3}, "pool", 3),
        (a_file(1000), {"checkpoint": "kept", "cpus": 2}, "pool", 2),
        (a_file(MB), {"workers": 64, "chunk_size": 1000}, "pool", 64),
        (PIPE, {"workers": 64}, "pool", 64),
        (a_file(GB), {}, "pool", 8),
        (PIPE, {}, "pool", 8),
        (a_file(1000), {"engine": "cluster", "cpus": 40}, "cluster", 40),
    ],
)
def test_the_engine_follows_the_input_and_the_options(workload, options, engine, workers):
    made = plan(workload, **options)
    assert (made.engine, made.workers) == (engine, workers)


@pytest.mark.parametrize("slower", [{"kernel": "python"}, {"ngram": 4}], ids=str)
def test_slower_work_gets_a_pool_sooner(slower):
    def least_for_a_pool(**options):
        return min(size for size in SIZES if plan(a_file(size), **options).engine == "pool")

    assert least_for_a_pool(**slower) < least_for_a_pool()


@pytest.mark.parametrize("options", [{"workers": 1000}, {"cpus": 1000}], ids=str)
def test_no_worker_starts_that_would_get_no_chunk(options):
    made = plan(a_file(100 * MB), **options)
    assert 1 < made.workers <= ceil(100 * MB / made.division.chunk_size) < 1000


def test_a_quick_core_can_take_over_chunks_of_the_sieve_from_a_slow_one():
    division = plan(a_file(400 * MB), cpus=2, k=10).division
    assert division.chunk_size == 200 * MB >= 4 * division.for_sieve().chunk_size
    assert division.for_sieve().tapers and not division.tapers
    given = plan(a_file(400 * MB), chunk_size=GB, k=10).division
    assert given.for_sieve() == given


def test_less_memory_starts_fewer_workers_and_tables_fewer_still():
    text, table = (plan(a_file(GB, kind), memory="400MB") for kind in ("text", "parquet"))
    assert 1 <= table.workers < text.workers < plan(a_file(GB)).workers


def test_no_more_reducers_run_than_the_input_can_use():
    workloads = [a_file(16), a_file(10 * MB), a_file(100 * GB), PIPE]
    tiny, small, large, pipe = (plan(workload, reduces=4096).division for workload in workloads)
    assert tiny.reduces < small.reduces < large.reduces == pipe.reduces == 4096
    assert tiny.partitions == tiny.reduces


def test_the_same_question_gives_an_equal_plan():
    assert plan(a_file(GB), k=10) == plan(a_file(GB), k=10) != plan(a_file(GB))


def test_partitions_and_buffers_grow_with_the_input():
    plans = [plan(a_file(size)) for size in (1000, 10 * MB, 400 * MB, 1000 * GB)]
    partitions = [each.division.partitions for each in plans]
    assert partitions == sorted(set(partitions)) and partitions[0] == 1
    assert plans[0].most_text == 1000


@pytest.mark.parametrize("size", [800 * MB, 2400 * MB, 1000 * GB])
def test_each_worker_gets_the_same_number_of_chunks_and_none_is_large(size):
    made = plan(a_file(size))
    assert ceil(size / made.division.chunk_size) % made.workers == 0
    assert made.division.chunk_size < GB / 2


def test_reducers_that_are_asked_for_each_have_a_partition():
    division = plan(a_file(1000), reduces=7).division
    assert (division.partitions, division.reduces) == (7, 7)


@pytest.mark.parametrize("memory", [200 * MB, 500 * MB, 2 * GB])
def test_tasks_leave_some_of_the_memory_to_the_processes(memory):
    made = plan(a_file(GB), memory=memory)
    assert memory / 10 < made.workers * made.task_memory < memory - 50 * MB
    assert not made.warning


def test_the_memory_that_a_warning_names_is_enough():
    warning = plan(a_file(GB), memory="100MB", workers=4).warning
    needed = int(re.search(r"using (\d+) MB", warning)[1])
    assert not plan(a_file(GB), memory=needed * MB, workers=4).warning
    assert plan(a_file(GB), memory=(needed - 1) * MB, workers=4).warning


@pytest.mark.parametrize(
    ("workload", "options", "reason"),
    [
        (a_file(GB), {"k": 10}, ""),
        (a_file(GB), {}, "every token is wanted"),
        (a_file(GB), {"k": 10, "kernel": "python"}, "the python kernel has none"),
        (a_file(1000), {"k": 10}, "the input is small"),
        (a_file(GB)._replace(prior=100), {"k": 10}, "saved counts are added"),
        (PIPE, {"k": 10}, "the input cannot be sampled"),
        (a_file(GB, "table"), {"k": 1000, "tokens": "words", "lower": True, "ngram": 2}, ""),
        (a_file(GB), {"k": 10, "tokens": "graphemes"}, "every span is refined after it is counted"),
        (a_file(GB), {"k": 10**7}, r"k is above \d+"),
    ],
)
def test_the_plan_says_why_there_is_no_sieve(workload, options, reason):
    assert re.fullmatch(reason, plan(workload, **options).no_sieve)


def test_a_small_k_takes_a_heap_and_any_other_ranges():
    orders = [plan(PIPE, k=k).order for k in (0, 10, 1000, 10**6, None)]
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
    made = plan(a_file(800 * MB), k=10, kernel="portable", chunk_size=100 * MB, reduces=8)
    assert made.describe() == [
        "kernel portable, 8 workers",
        f"plan: pool engine, chunks of 100,000,000 bytes, "
        f"{made.task_memory / MB:.0f} MB for each task",
        f"plan: the sieve, and if it fails: partitions {made.division.partitions}, reducers 8, "
        "ranked by heap",
    ]
