"""Where a count runs, and what it imports there."""

import os
import shutil
import sys
from random import Random

import oracle
import pytest
import samples
from routes import ROUTES, every_kernel, ignoring_warnings, on_routes
from wordcount import COMMAND

import fastwc

TEXT = samples.zipf_text(Random(1), 40)


@pytest.mark.parametrize(
    ("route", "said", "unsaid"),
    [
        ("direct", "in this process", "worker"),
        ("inline", "1 worker\n", "pool"),
        ("inline-reducers", "reduce: 3 tasks", "2 workers"),
        ("pool", "2 workers", "inline"),
        ("pool-reducers", "reduce: 3 tasks", "1 worker"),
    ],
)
def test_run_options_choose_the_route(write, told, route, said, unsaid):
    assert fastwc.count(write(TEXT), **ROUTES[route]).most_common() == oracle.count(TEXT)
    log = told()
    assert said in log and unsaid not in log


def test_a_checkpoint_serves_a_second_run(write, told, tmp_path):
    path, run = write(TEXT), {"workers": 1, "checkpoint": tmp_path / "kept"}
    assert fastwc.count(path, **run).most_common() == oracle.count(TEXT)
    assert "map: 1 task, 0 reused" in told()
    assert fastwc.count(path, **run).most_common() == oracle.count(TEXT)
    assert "map: 1 task, 1 reused" in told()


@every_kernel
@on_routes("direct", "inline-reducers", "pool")
def test_a_tie_goes_to_the_lower_bytes(write, kernel, route):
    assert fastwc.top(write("oak elm ash"), 2, kernel=kernel, **route) == [("ash", 1), ("elm", 1)]


@every_kernel
@ignoring_warnings
def test_order_is_by_bytes_and_not_by_code_points(write, kernel):
    ascending = ["Z", "a", "a\0", "\udc80", "é", "\uffff", "😀", "\udcff"]
    path = write(" ".join(reversed(ascending)))
    assert list(fastwc.count(path, kernel=kernel, encoding="utf-8")) == ascending
    assert (
        list(fastwc.count(path, kernel=kernel, k=4, reduces=2, encoding="utf-8")) == ascending[:4]
    )


@on_routes()
def test_no_temporary_file_is_left(write, tmp_path, route):
    (scratch := tmp_path / "scratch").mkdir()
    counts = fastwc.count(write(TEXT), temp_dir=scratch, **route)
    assert list(scratch.iterdir()) == []
    assert counts.most_common() == oracle.count(TEXT)


@pytest.fixture(scope="module")
def one_long_line(tmp_path_factory):
    path = tmp_path_factory.mktemp("long") / "line.txt"
    path.write_bytes(b"elm oak " * 10**7)
    yield path
    path.unlink()


def test_one_long_line_is_shared_among_tasks(one_long_line, told):
    counts = fastwc.count(one_long_line, workers=2, memory="300MB")
    assert (counts, counts.stats()["lines"]) == ({"elm": 10**7, "oak": 10**7}, 1)
    assert "map: 1 task," not in told()


def test_a_line_past_the_limit_still_has_ngrams(one_long_line):
    assert fastwc.count(one_long_line, ngram=2) == {"elm oak": 10**7, "oak elm": 10**7 - 1}


@pytest.mark.skipif(not shutil.which("taskset"), reason="needs taskset")
def test_one_allowed_cpu_gives_one_worker(one_long_line, run):
    pinned = ["taskset", "-c", str(min(os.sched_getaffinity(0))), *COMMAND]
    ending = run("top10", one_long_line, "-v", command=pinned)
    assert ending.out == b"10000000\telm\n10000000\toak\n"
    assert ", 1 worker\n" in ending.err


def test_a_small_count_needs_no_temporary_folder(write, tmp_path):
    counts = fastwc.count(write(TEXT), temp_dir=tmp_path / "absent")
    assert counts.most_common() == oracle.count(TEXT)


def test_a_script_needs_no_main_guard(write, run):
    script = write(
        "import fastwc\n"
        "print('started')\n"
        "print(fastwc.top('trees.txt', 1, workers=2)[0])\n"
        "print(fastwc.count('trees.txt', workers=2, reduces=2)['oak'])\n",
        "script.py",
    )
    write("elm oak elm", "trees.txt")
    assert run(script, command=[sys.executable]).output() == b"started\n('elm', 2)\n1\n"


def refusing(write, *packages):
    """An environment in which no process, workers included, can import these packages."""
    hook = write(
        "import sys\n"
        "class Refuse:\n"
        "    def find_spec(self, name, path, target=None):\n"
        f"        assert name not in {packages!r}, name + ' was imported'\n"
        "sys.meta_path.insert(0, Refuse())\n",
        "hook/sitecustomize.py",
    )
    paths = [str(hook.parent), *filter(None, [os.environ.get("PYTHONPATH")])]
    return os.environ | {"PYTHONPATH": os.pathsep.join(paths)}


def test_a_refused_import_is_noticed(write, run):
    environment = refusing(write, "numpy")
    assert "numpy was imported" in run("count", write(TEXT), "-oa.arrow", env=environment).err


@pytest.mark.parametrize(
    "arguments",
    [
        "top10",
        "stats --grep w1 --field 2",
        "count --workers 2 --chunk-size 50 --reduces 2 --tokens words --lower --ngram 2",
        "count --format table",
        "count -o /dev/stdout --format csv",
    ],
)
def test_the_python_kernel_needs_no_cython_and_no_numpy(write, run, arguments):
    arguments = [*arguments.split(), write(TEXT)]
    environment = refusing(write, "_fastwc", "numpy", "pyarrow")
    assert run(*arguments, "--kernel=python", env=environment).output() == run(*arguments).output()


@pytest.mark.parametrize("command", ["top10", "count"])
@pytest.mark.parametrize("flags", [[], ["--workers=2"]])
def test_a_count_imports_nothing_heavy(write, run, command, flags):
    environment = refusing(write, "numpy", "pyarrow", "isal", "stringzilla")
    assert (
        run(command, write("elm oak elm"), *flags, env=environment).output() == b"2\telm\n1\toak\n"
    )


@pytest.mark.parametrize("flags", [[], ["--workers=2"]])
def test_a_count_compiles_no_annotation(write, run, flags):
    """A NamedTuple compiles each that is a string, and the first of those costs milliseconds."""
    program = (
        "import sys, typing; typing.ForwardRef.__init__ = None; "
        "from fastwc.cli import main; sys.exit(main())"
    )
    ending = run("-c", program, "count", write("elm"), *flags, command=[sys.executable])
    assert ending.output() == b"1\telm\n"
