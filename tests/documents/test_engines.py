"""Documents, transforms, lists and phrases on a cluster, and under a checkpoint."""

import re
from random import Random

import documents_oracle as expected
import pytest
import samples
from routes import both_paths

import fastwc
from fastwc.runtime.cluster.connection import Connection

TEXT = b"\n".join(samples.zipf_text(Random(seed), 60, distinct=12) for seed in range(4))
FILES = [expected.of_text(TEXT)]
JOB = {"document": "paragraph", "doc_freq": True, "ngram": (1, 2), "ngram_within": "document"}
HALVES = {"chunk_size": len(TEXT) // 2 + 30}  # The edge is inside a paragraph.


def oracle(only=None, **options):
    return [pair for pair in expected.counts(FILES, **options) if not only or pair[0] in only]


@both_paths
def test_on_a_cluster(dask_cluster, write, kernel):
    options = JOB | {"transform": lambda token: token.upper()}
    listed = dict(oracle(**options)[::2])
    run = {"cluster": dask_cluster.address, "kernel": kernel, **HALVES}
    counts = fastwc.count(write(TEXT), only=listed, **options, **run)
    assert counts.most_common() == oracle(listed, **options)


def test_matrices_and_phrases_on_a_cluster(dask_cluster, write):
    run, bags = {"cluster": dask_cluster.address, **HALVES}, expected.bags(FILES, "paragraph")
    counts, tokens, _ = fastwc.matrix(write(TEXT), document="paragraph", **run)
    assert set(tokens) == set().union(*bags)
    assert counts.toarray().tolist() == [[bag[token] for token in tokens] for bag in bags]
    assert fastwc.phrases(write(TEXT), 5, 1, **run) == fastwc.phrases(write(TEXT), 5, 1) != []


def test_a_list_goes_to_a_cluster_once(dask_cluster, write, monkeypatch):
    sizes, submit = [], Connection.submit

    def measured(*arguments):
        sizes.extend(len(each) for each in arguments if isinstance(each, bytes))
        return submit(*arguments)

    monkeypatch.setattr(Connection, "submit", measured)
    listed = [f"elm{n}" for n in range(20_000)]
    run = {"cluster": dask_cluster.address, "chunk_size": 100}
    assert fastwc.count(write("elm7 oak\n" * 30), only=listed, **run) == {"elm7": 30}
    assert sum(size > 100_000 for size in sizes) == 1


@pytest.mark.parametrize(
    "change",
    [
        {},
        {"only": [token for token, _ in oracle(**JOB)[1::2]]},
        {"transform": lambda token: token[:2]},
        {"document": "line"},
        {"doc_freq": False},
    ],
    ids=lambda change: "".join(change) or "same",
)
def test_a_checkpoint_serves_only_the_job_that_made_it(write, tmp_path, told, change):
    listed = [token for token, _ in oracle(**JOB)[::2]]
    first = JOB | {"only": listed, "transform": lambda token: token}
    path, run = write(TEXT), {"checkpoint": tmp_path / "kept", "workers": 1, **HALVES}
    fastwc.count(path, **first, **run)
    assert fastwc.count(path, **first | change, **run).most_common() == oracle(**first | change)
    assert bool(re.search(r"map: 2 tasks, 2 reused", told())) == (not change)
