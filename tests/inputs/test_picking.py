"""Which files are read: `--include`, `--exclude`, `--gitignore` and `--skip-binary`."""

import gzip
import os
import shutil
import subprocess
from random import Random

import pytest
from routes import on_routes

import fastwc

pytestmark = pytest.mark.filterwarnings("error::fastwc.FastwcWarning")

NAMES = ["a.txt", "b.log", "keep.log", "x/a.txt", "x/c.log", "x/y/a.txt", "y/d.txt", "z/y"]


@pytest.fixture(params=["folder", "glob", "zip", "gztar"])
def given(request, tmp_path):
    """Return the folder `in` as an input of each kind."""
    if request.param in ("folder", "glob"):
        return lambda: tmp_path / ("in" if request.param == "folder" else "in/**/*")
    return lambda: shutil.make_archive(tmp_path / "in", request.param, tmp_path / "in")


@pytest.mark.parametrize(
    ("options", "expected"),
    [
        ({"include": "*.log"}, "b.log keep.log x/c.log"),
        ({"include": ["/a.txt", "./y"]}, "a.txt y/d.txt"),
        ({"include": "y/"}, "x/y/a.txt y/d.txt"),
        ({"include": ["x", "!*.log"]}, "x/a.txt x/y/a.txt"),
        ({"include": "x/**/a.txt"}, "x/a.txt x/y/a.txt"),
        ({"exclude": ["*.log", "!keep.log", "y"]}, "a.txt keep.log x/a.txt"),
        ({"include": "*.txt", "exclude": "x/"}, "a.txt y/d.txt"),
    ],
    ids=str,
)
def test_patterns_pick_among_what_an_input_holds(write, given, options, expected):
    for name in NAMES:
        write(name, f"in/{name}")
    assert fastwc.count(given(), **options) == dict.fromkeys(expected.split(), 1)


def test_an_exclude_that_starts_with_the_inputs_name_works(write, tmp_path, monkeypatch):
    for name in ("x/a", "in/b"):
        write(name, f"in/{name}")
    monkeypatch.chdir(tmp_path)
    for given, path in [("in", "in/x"), ("./in/", "./in/x"), (tmp_path / "in", tmp_path / "in/x")]:
        assert list(fastwc.count(given, exclude=path)) == ["in/b"]
        assert list(fastwc.count(f"{given}/**/*", include=path)) == ["x/a"]
    write("b", "in/b")
    assert list(fastwc.count("in", exclude="in/b")) == ["b", "x/a"]
    assert len(fastwc.count("in", exclude="inn/x")) == 3


def test_the_nearest_gitignore_decides(write, given):
    for name in NAMES:
        write(name, f"in/{name}")
    write("\ufeff*.log\r\n# a.txt\r\n/y/  \r\n!y/d.txt\r\n", "in/.gitignore")
    write("!c.log\n/a.txt", "in/x/.gitignore")
    assert list(fastwc.count(given(), gitignore=True)) == ["a.txt", "x/c.log", "x/y/a.txt", "z/y"]
    assert len(fastwc.count(given())) == len(NAMES)


@pytest.mark.skipif(not shutil.which("git"), reason="needs git")
def test_gitignore_leaves_out_what_git_does(write, tmp_path):
    files = ["a", "b.c", "ab", "[a]", "a b", "!a", "#", "B1"]
    folders = ["", "d/", "d/e/", "d/e/d/", "e/", "a.c/"]
    for name in (folder + file for folder in folders for file in files):
        write(name, f"in/{name}")
    alone = os.environ | {"GIT_CONFIG_GLOBAL": os.devnull, "GIT_CONFIG_SYSTEM": os.devnull}
    subprocess.run(["git", "init", "-q", "in"], cwd=tmp_path, env=alone, check=True)
    parts = ["a", "d", "e", "*", "**", "*.c", "?", "a*", "*b*", "[a-d]", "[!a]*", r"\[a]", "[a"]
    parts += [r"a\ b", "a ", r"\!a", r"\#", "#", "[[:upper:]][[:digit:]]", "[]a]", "[d-a]"]
    random, beside = Random(1), write("")

    def line():
        path = "/".join(random.choices(parts, k=random.choice([1, 1, 1, 2, 3])))
        return random.choice(["", "", "!", "/", "!/"]) + path + random.choice(["", "", "/"])

    listing = ["git", "-c", "core.ignorecase=false", "ls-files", "-z", "--others"]
    for _ in range(30):
        rules = {folder: "\n".join(line() for _ in range(4)) for folder in ("", "d/", "d/e/")}
        for folder, text in rules.items():
            write(text, f"in/{folder}.gitignore")
        command = [*listing, "--exclude-per-directory=.gitignore"]
        kept = subprocess.check_output(command, cwd=tmp_path / "in", env=alone, text=True)
        expected = {name for name in kept.split("\0") if name and ".gitignore" not in name}
        counts = fastwc.count([tmp_path / "in", beside], gitignore=True, tokens="lines")
        assert set(counts) == expected, rules


def test_a_named_file_is_read_whatever_the_patterns_say(write):
    assert fastwc.count(write("elm", "a.log"), include="*.txt", exclude="*.log") == {"elm": 1}


def test_what_is_left_out_is_not_opened(write, tmp_path):
    write("elm", "a.txt")
    write(b"PK\x03\x04 damaged", "b.docx")
    (tmp_path / "broken").symlink_to("nowhere")
    assert fastwc.count(tmp_path, include="*.txt") == {"elm": 1}


def test_an_archive_in_a_folder_is_picked_as_a_folder_is(write, tmp_path):
    for name in ("pack/a.txt", "pack/b.log", "in/c.txt"):
        write(name, name)
    shutil.make_archive(tmp_path / "in/old", "gztar", tmp_path / "pack")
    assert list(fastwc.count(tmp_path / "in", include="*.txt")) == ["in/c.txt", "pack/a.txt"]
    assert list(fastwc.count(tmp_path / "in", include="*.gz")) == ["pack/a.txt", "pack/b.log"]
    assert list(fastwc.count(tmp_path / "in", exclude="*.gz")) == ["in/c.txt"]


def test_if_no_file_is_left_a_warning_names_the_option(write, given):
    write("elm", "in/a.txt")
    with pytest.warns(
        fastwc.FastwcWarning, match="no file is left to count: .*include.? left out 1"
    ):
        assert fastwc.count(given(), include="*.text") == {}


@on_routes("direct", "pool")
def test_binaries_can_be_skipped_without_a_word(write, given, route):
    write("elm", "in/a.txt")
    write(b"\x7fELF\2\1\1" + bytes(9) + b" elm", "in/b")
    write(gzip.compress(b"oak \0"), "in/c")
    assert fastwc.count(given(), skip_binary=True, **route) == {"elm": 1}


def test_only_the_start_of_the_decoded_text_makes_a_file_binary(write):
    paths = [write(("elm " * n + "\0 ").encode("utf-16")) for n in (16_383, 16_384)]
    assert fastwc.count(paths, skip_binary=True, encoding="utf-16")["elm"] == 16_384


def test_the_command_takes_the_options_and_skips_a_binary_pipe(run, write):
    for name in NAMES:
        write(name, f"in/{name}")
    write("b.*", "in/.gitignore")
    flags = ["--include=*.log", "--include=/z", "--exclude=x", "--gitignore", "--skip-binary"]
    assert run("count", "in", "-", *flags, stdin="\1\0").output() == b"1\tkeep.log\n1\tz/y\n"


def test_patterns_pick_among_saved_counts(tmp_path):
    for name in ("elm", "oak"):
        fastwc.count_texts([name]).save(tmp_path / f"{name}.arrow")
    assert fastwc.count(tmp_path, exclude="oak*") == {"elm": 1}


@pytest.mark.parametrize("options", [{"include": ""}, {"exclude": [3]}, {"gitignore": "yes"}])
def test_wrong_values_are_refused(tmp_path, options):
    with pytest.raises(ValueError, match=next(iter(options))):
        fastwc.count(tmp_path, **options)


def test_texts_have_no_files_to_pick():
    with pytest.raises(ValueError, match="include applies to files"):
        fastwc.count_texts(["elm"], include="*.txt")
