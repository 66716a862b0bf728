"""Imports run one way. Those inside functions, and those only for types, count too."""

import ast
from graphlib import CycleError, TopologicalSorter
from pathlib import Path

import pytest

import fastwc


def import_graph(root):
    """Map each module of a package to those of the package that it names in an import."""
    paths = {
        ".".join(path.relative_to(root.parent).with_suffix("").parts): path
        for path in root.rglob("*.py")
    }
    paths = {name.removesuffix(".__init__"): path for name, path in paths.items()}
    graph = {}
    for module, path in paths.items():
        named = set()
        for node in ast.walk(ast.parse(path.read_bytes())):
            if isinstance(node, ast.Import):
                named |= {alias.name for alias in node.names}
            elif isinstance(node, ast.ImportFrom):
                members = {f"{node.module}.{alias.name}" for alias in node.names}
                named |= {member if member in paths else node.module for member in members}
        graph[module] = named & paths.keys() - {module}
    return graph


def test_no_module_imports_itself_by_way_of_others():
    graph = import_graph(Path(fastwc.__file__).parent)
    graph["fastwc"] = set()  # It offers the public names, and gives the others only `__version__`.
    assert "fastwc.counting.plan" in graph["fastwc.counting.pipeline"]
    TopologicalSorter(graph).prepare()


def test_a_circle_that_hides_in_a_function_is_found(write, tmp_path):
    write("from trees import oak", "trees/elm.py")
    write("def grow():\n    from trees.elm import leaf", "trees/oak.py")
    with pytest.raises(CycleError):
        TopologicalSorter(import_graph(tmp_path / "trees")).prepare()
