"""Kernel, chunk size, workers, reducers and memory never change the answer or its order."""

from collections import Counter
from random import Random

import oracle
import pytest
import samples
from hypothesis import given, settings
from hypothesis import strategies as st
from routes import KERNELS, both_paths, every_kernel, ignoring_warnings, on_routes
from samples import AS_THEY_ARE

import fastwc

pytestmark = ignoring_warnings

PIECES = st.binary(max_size=4) | st.sampled_from(
    [*samples.SPACES, *samples.NEAR_SPACES, *samples.STRAYS, *(b"q" * n for n in samples.SIZES)]
)


def any_job(random):
    """Return some files' bytes, and options to count them with."""
    make = random.choice([samples.prose, samples.prose, samples.raw_text, samples.json_lines])
    options = samples.options(random) | AS_THEY_ARE
    if make is samples.json_lines:
        options["column"] = random.choice(["text", "a.b", "tags"])
    return [make(random) for _ in range(random.randint(1, 3))], options


def assert_right(counts, inputs, options, run=None):
    assert counts.most_common() == oracle.count(*inputs, **options), (inputs, options, run)
    unpruned = {name: value for name, value in options.items() if name not in ("k", "min_count")}
    expected, found = oracle.stats(*inputs, **unpruned), counts.stats()
    names = list(expected) if unpruned == options else ["bytes", "lines", "tokens"]
    assert [found[n] for n in names] == [expected[n] for n in names], (inputs, options, run)


@pytest.fixture(scope="module")
def reused_path(tmp_path_factory):
    return tmp_path_factory.mktemp("property") / "input.txt"


@settings(derandomize=True, database=None, deadline=None, max_examples=100)
@given(pieces=st.lists(PIECES, max_size=40))
def test_the_bytes_as_they_are_count_as_counter_over_split(reused_path, pieces):
    data = b"".join(pieces)
    reused_path.write_bytes(data)
    expected = oracle.ranked(Counter(data.decode("utf-8-sig", "surrogateescape").split()))
    for kernel in KERNELS:
        assert fastwc.count(reused_path, kernel=kernel, **AS_THEY_ARE).most_common() == expected


@pytest.mark.parametrize("seed", range(5))
def test_any_options_on_every_kernel(write, seed):
    random = Random(seed)
    for _ in range(40):
        inputs, options = any_job(random)
        paths = [*map(write, inputs)]
        for kernel in KERNELS:
            assert_right(fastwc.count(paths, kernel=kernel, **options), inputs, options, kernel)


@pytest.mark.parametrize("seed", range(4))
def test_any_options_in_any_tasks(count_small, write, seed):
    random = Random(100 + seed)
    for _ in range(25):
        inputs, options = any_job(random)
        run = {
            "kernel": random.choice(KERNELS),
            "chunk_size": random.choice([7, 16, 33, 64, 100, 500, 5000]),
            "reduces": random.choice([None, None, 1, 2, 7]),
            "memory": random.choice([None, 1, "1GB"]),
        }
        assert_right(count_small(map(write, inputs), **options, **run), inputs, options, run)


@pytest.mark.parametrize("seed", range(12))
def test_any_options_in_a_pool(count_small, write, seed):
    random = Random(200 + seed)
    inputs, options = any_job(random)
    run = {
        "workers": 1 + seed % 3,
        "kernel": KERNELS[seed // 4 % len(KERNELS)],
        "chunk_size": random.choice([None, 16, 100]),
        "reduces": 3 if seed % 4 == 0 else None,
    }
    assert_right(count_small(map(write, inputs), **options, **run), inputs, options, run)


@pytest.mark.parametrize("seed", range(3))
def test_any_options_with_a_checkpoint(count_small, write, tmp_path, seed):
    inputs, options = any_job(Random(300 + seed))
    run = {"workers": 1, "chunk_size": 200, "checkpoint": tmp_path / "checkpoint"}
    assert_right(count_small(map(write, inputs), **options, **run), inputs, options, run)


@pytest.mark.parametrize("seed", range(3))
def test_texts_in_memory_count_as_their_lines_in_a_file_do(seed):
    random = Random(400 + seed)
    for _ in range(20):
        data, options = samples.prose(random).removeprefix(samples.BOM), samples.options(random)
        run = {"kernel": random.choice(KERNELS)}
        counts = fastwc.count_texts(oracle.text_lines(data), **options, **run)
        assert counts.most_common() == oracle.count(data, **options), (data, options, run)


@both_paths
@pytest.mark.parametrize(
    "options",
    [
        {},
        {"tokens": "words", "lower": True},
        {"tokens": "graphemes", "ngram": 2},
        {"tokens": "lines"},
        {"field": "2-"},
        {"pattern": r"\w+", "ngram": 2},
        {"ngram": 3, "stop_words": ["of"]},
        {"grep": ["elm"], "exclude_lines": ["^a"]},
    ],
    ids=str,
)
def test_every_chunk_size(count_small, write, kernel, options):
    data = "\ufeffa elm\r\n\rÉ\u3000elm of b,c d\xa0e f\u2003".encode() + b"\xff\n\nelm x"
    path = write(data)
    for size in range(1, len(data) + 2):
        counts = count_small(path, chunk_size=size, kernel=kernel, encoding="utf-8", **options)
        assert_right(counts, [data], options, size)


@every_kernel
@on_routes()
def test_every_kernel_on_every_route(count_small, write, kernel, route):
    inputs = [samples.raw_text(Random(seed)) for seed in range(3)]
    assert_right(count_small(map(write, inputs), kernel=kernel, **AS_THEY_ARE, **route), inputs, {})
