"""Folders stay small, and imports run one way, even those in functions or only for types."""

import ast
from graphlib import CycleError, TopologicalSorter
from pathlib import Path

import pytest

import fastwc

ROOT = Path(__file__).parents[1]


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


def modules_in(folder):
    """A native module's sources and its stub have one name, and count once."""
    sources = (path for path in folder.iterdir() if path.suffix in (".py", ".pyx", ".c"))
    return {path.stem for path in sources} - {"__init__", "__main__"}


def test_no_folder_has_more_than_fifteen_modules():
    folders = [path for root in ("src", "_ext") for path in (ROOT / root).glob("**/")]
    sizes = {str(folder.relative_to(ROOT)): len(modules_in(folder)) for folder in folders}
    assert sizes["src/fastwc/counting"] and sizes["_ext/_fastwc/cut"]
    assert {folder: size for folder, size in sizes.items() if size > 15} == {}


def test_the_top_of_the_package_has_at_most_four_modules():
    assert len(modules_in(ROOT / "src/fastwc")) <= 4


def test_a_circle_that_hides_in_a_function_is_found(write, tmp_path):
    write("from trees import oak", "trees/elm.py")
    write("def grow():\n    from trees.elm import leaf", "trees/oak.py")
    with pytest.raises(CycleError):
        TopologicalSorter(import_graph(tmp_path / "trees")).prepare()
