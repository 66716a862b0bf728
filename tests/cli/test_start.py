"""The command starts quickly: it parses common options by itself, and imports little."""

import pickle
import sys
from itertools import chain
from random import Random

import pytest

from fastwc.base.tuples import NamedTuple
from fastwc.cli import arguments, command_line
from fastwc.counting.query import Example
from fastwc.errors import UsageError

# Each module costs about 0.3 ms, and start-up is a third of a top ten of 400 MB. Before you add one
# here, see whether it can be imported where it is used.
STANDARD = """__future__ array atexit bisect collections.abc contextlib contextvars errno functools
gc importlib io itertools math mmap re signal struct typing warnings zlib"""
STANDARD += " annotationlib" * (sys.version_info >= (3, 14))  # A `TypedDict` imports it.
OURS = """
_fastwc: buffers rows
_fastwc.count: buckets partitions table
_fastwc.cut: scan sink
_fastwc.formats: lines
_fastwc.order: heap ranges rank
fastwc: errors rows
fastwc.api: evaluation
fastwc.base: checks tuples
fastwc.cli: command_line commands output signals
fastwc.counting: backend corpus defaults diagnosis job line_formats pipeline plan query ranked seams
fastwc.counting: shortlist
fastwc.counting.measures: layout
fastwc.counting.native: backend cutters full_count partitioned partitions passes ranges shuffle
fastwc.inputs: context formats scanner selection sources stats
fastwc.inputs.discover: bundles classification duplicates file_filter kinds names
fastwc.inputs.read: binary blocks characters chunks encodings raw reader streams
fastwc.inputs.records: stats
fastwc.inputs.records.where: conditions
fastwc.inputs.storage: files locations
fastwc.inputs.storage.compression: inflation
fastwc.options: request
fastwc.results: counts provenance ranking result table
fastwc.results.write: formats
fastwc.runtime: atomic budget engine inline job machine report settings shared task
fastwc.runtime.pool: forking
fastwc.tokens: cuts fields patterns rule selectors stop_lists text
"""
STANDARD_FOR_WORKERS = " fcntl pickle queue select threading"
OURS_FOR_WORKERS = """
_fastwc: mapped
_fastwc.count: sieve
_fastwc.cut: ascii
fastwc.counting.native: sieve
fastwc.inputs.read: sample
fastwc.runtime: coordinator feed scratch stragglers
fastwc.runtime.pool: engine messages processes worker
"""


def outcome(parse, *given):
    try:
        return parse(*given)
    except UsageError as error:
        return str(error)


def test_options_mean_what_argparse_says():
    random, accepted = Random(3), 0
    flags = [flag for flag in arguments.flags_of("count") if flag not in ("-h", "--help")]
    phrases = [[flag, *values] for flag in flags for values in ([], ["7"], ["-7"], [""])]
    lines = [[*before, *phrase] for phrase in phrases for before in ([], ["elm"])]
    usual = [["elm"], ["oak"], ["--lower"], ["-o", "x"], ["--grep", "a"], ["--field", "1"], ["--"]]
    usual += [["--field", "2"], ["--grep=b"], ["--output", "y"], ["-"], ["-lower"]]
    lines += [[*chain(*random.choices(usual, k=4))] for _ in range(200)]
    for words in lines:
        if (given := command_line._parse_common(words)) is not None:
            accepted += 1
            for name in ("top", "count"):
                assert given == outcome(arguments.parse, name, words), words
    assert accepted > 50


@pytest.mark.skipif(sys.platform != "linux", reason="only on Linux are the workers forked")
@pytest.mark.parametrize("has_workers", [False, True])
def test_a_top_ten_imports_only_the_listed_modules(run, write, has_workers):
    standard = STANDARD + STANDARD_FOR_WORKERS * has_workers
    lines = (OURS + OURS_FOR_WORKERS * has_workers).replace(":", "").splitlines()
    listed = {f"{words[0]}.{name}" for words in map(str.split, lines) for name in words[1:]}
    program = f"""if True:
        import os, sys, {", ".join(standard.split())}
        for name in ("TMPDIR", "TEMP", "TMP"):
            os.environ.pop(name, None)
        before = {{*sys.modules, "cython_runtime"}}
        from fastwc.cli import main
        main()
        print(*(name for name in sys.modules.keys() - before if not name.startswith("_cython")))
    """
    path = write("elm oak elm\n" * (1_500_000 if has_workers else 1))
    output = run(
        "top10", path, *["--lower"] * has_workers, command=[sys.executable, "-c", program]
    ).output()
    *rows, modules = output.decode().splitlines()
    assert [row.split()[1] for row in rows] == ["elm", "oak"]
    packages = {name.rsplit(".", depth)[0] for name in listed for depth in (1, 2, 3, 4)}
    assert set(modules.split()) - listed - packages == set()


class Tree(NamedTuple):
    name: str
    age: int = 3
    height: float = 1.5


def test_our_named_tuples_behave_like_those_of_the_library():
    tree = Tree("elm", height=2)
    assert tree == Tree(height=2, name="elm") == Tree._make(["elm", 3, 2]) == ("elm", 3, 2)
    assert (tree.name, tree.age, tree._replace(age=4)) == ("elm", 3, ("elm", 4, 2))
    assert tree._asdict() == {"name": "elm", "age": 3, "height": 2}
    example = pickle.loads(pickle.dumps(Example("elm.txt", 7, "oak")))
    assert repr(example) == "Example(file='elm.txt', line=7, text='oak')"
    for name in ("age", "girth"):
        with pytest.raises(AttributeError):
            setattr(tree, name, 4)
    with pytest.raises(TypeError):
        tree._replace(girth=4)


@pytest.mark.parametrize(
    ("values", "named"),
    [([], {"age": 1}), ([1, 2, 3, 4], {}), (["elm"], {"name": "oak"}), (["elm"], {"girth": 1})],
)
def test_a_named_tuple_takes_each_of_its_fields_once(values, named):
    with pytest.raises(TypeError, match="Tree takes name, age, height"):
        Tree(*values, **named)
