"""What a function sees on a worker: the caller's arguments, folder, path and modules."""

import importlib
import os
import sys
from pathlib import Path

import pytest

from fastwc import flow
from fastwc.errors import UsageError


def call(function, **options):
    [value] = flow.items([0]).map(lambda _: function()).collect(**options)
    return value


@pytest.fixture
def project(tmp_path, monkeypatch):
    """A folder of the user's modules."""
    monkeypatch.syspath_prepend(tmp_path)
    monkeypatch.setattr(sys, "dont_write_bytecode", True)
    yield tmp_path
    for name in [name for name in sys.modules if name.startswith("forest")]:
        del sys.modules[name]


def test_a_function_sees_the_callers_arguments_folder_and_path(on, project, monkeypatch):
    monkeypatch.chdir(project)
    (project / "forest.py").write_text("TREE = 'elm'")
    (project / "note").write_text("oak")

    def seen():
        return sys.argv, Path("note").read_text(), importlib.import_module("forest").TREE

    for argv in (["job.py", "first"], ["job.py", "second"]):
        monkeypatch.setattr(sys, "argv", argv)
        assert call(seen, **on) == (argv, "oak", "elm")


def test_a_local_worker_follows_the_callers_environment(monkeypatch):
    for tree in ("elm", "oak"):
        monkeypatch.setenv("TREE", tree)
        assert call(lambda: os.environ["TREE"], workers=1) == tree


def test_what_a_function_does_to_its_folder_and_arguments_does_not_reach_the_next_run():
    call(lambda: (os.chdir("/"), sys.argv.clear()), workers=1)
    assert call(lambda: (os.getcwd(), sys.argv), workers=1) == (os.getcwd(), sys.argv)


def test_a_cluster_is_left_as_it_was(dask_cluster, project, monkeypatch):
    from distributed import Client

    monkeypatch.chdir(project)
    with Client(dask_cluster.address) as client:
        before = client.run(lambda: (os.getcwd(), sys.argv, sys.path))
        assert call(os.getcwd, cluster=client) == str(project)
        assert client.run(lambda: (os.getcwd(), sys.argv, sys.path)) == before


def test_a_package_is_shipped_with_its_data_and_again_once_it_is_edited(on, project, write):
    write("from forest.trees import grow", "forest/__init__.py")
    write("elm", "forest/data/name.txt")
    source = (
        "from pathlib import Path\n"
        "def grow(n):\n"
        "    return (Path(__file__).parent / 'data/name.txt').read_text() * n * {}\n"
    )
    for times in (1, 2):
        write(source.format(times), "forest/trees.py")
        trees = importlib.reload(importlib.import_module("forest.trees"))
        grown = flow.items([1, 2, 1, 2]).map(trees.grow).collect(modules=[trees], **on)
        assert grown == ["elm" * times, "elmelm" * times] * 2


def test_a_module_that_the_workers_cannot_reach_needs_shipping(on, project, write):
    if on == {"workers": 0}:
        pytest.skip("the caller has the module")
    write("class Tree:\n    def __init__(self, age):\n        self.age = age", "forest.py")
    forest = importlib.import_module("forest")
    sys.path.remove(str(project))
    older = flow.items([forest.Tree(1)]).map(lambda tree: forest.Tree(tree.age + 1)).repartition(2)
    [tree] = older.collect(modules="forest", **on)
    assert (type(tree), tree.age) == (forest.Tree, 2)
    with pytest.raises(ModuleNotFoundError, match=r"(?s)forest.*modules="):
        older.collect(**on)


@pytest.mark.parametrize(
    ("modules", "message"),
    [
        ("forest.py", "names as import takes them"),
        ([3], "names as import takes them"),
        ("no_such_forest", "cannot be imported"),
        ([os], "need not be shipped"),
    ],
)
def test_what_cannot_be_shipped(modules, message):
    with pytest.raises(UsageError, match=message):
        flow.items([1]).collect(modules=modules)
