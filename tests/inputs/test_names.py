"""Files, folders, globs and pipes."""

import errno
import gzip
import mmap
import os
import shutil
import sys
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from random import Random

import oracle
import pytest
import samples
from routes import both_paths, every_kernel, ignoring_warnings, on_routes

import fastwc
from fastwc import flow


@on_routes()
def test_a_token_never_spans_two_files(write, route):
    assert fastwc.count([write("el"), write("m")], **route) == {"el": 1, "m": 1}


@both_paths
@pytest.mark.parametrize("chunk_size", [None, 1, 4])
def test_an_ngram_never_spans_two_files(count_small, write, kernel, chunk_size):
    paths = [write("a b "), write("c"), write("d e")]
    assert count_small(paths, ngram=2, kernel=kernel, chunk_size=chunk_size) == {"a b": 1, "d e": 1}


@on_routes("direct", "inline")
def test_each_file_loses_its_bom(write, route):
    paths = [write("\ufeffelm elm"), write("\ufeff"), write("\ufeffelm" + " elm" * 99)]
    assert fastwc.count(paths, **route) == {"elm": 102}


@pytest.mark.parametrize("others", [0, 40])
def test_a_file_that_is_reached_twice_counts_once(write, tmp_path, monkeypatch, others):
    monkeypatch.chdir(tmp_path)
    path = write("elm", "e/sub/log")
    write(gzip.compress(b"oak"), "e/sub/log.gz")
    for n in range(others):
        write("ash", f"e/{n}")
    os.symlink("sub/log", "e/current")
    os.link(path, "e/twin")
    os.symlink("sub", "e/linked")
    expected = Counter(elm=1, oak=1, ash=others)
    for inputs in ("e", ["e", "e/sub"], ["e/**", "./e/", path, bytes(path)], ["e/*", "e/*/*"]):
        assert Counter(fastwc.count(inputs)) == expected
        assert Counter(flow.text(inputs).collect(workers=0)) == expected
    assert ("e/sub/log", "elm", 1) in fastwc.count("e", by_file=True)


def test_an_archive_or_saved_counts_that_are_named_twice_count_once(run, write, tmp_path):
    for n in range(40):
        write("elm", f"in/{n}.txt")
    archive = shutil.make_archive(str(tmp_path / "a"), "zip", tmp_path / "in")
    os.link(archive, tmp_path / "b.zip")
    fastwc.count([archive, tmp_path / "b.zip"]).save(tmp_path / "c.arrow")
    assert run("merge", "c.arrow", "./c.arrow").output() == b"40\telm\n"


def test_each_side_of_a_comparison_has_its_own_files(run, write):
    write("elm", "in/a"), write("oak oak", "in/b")
    assert b"elm" in run("compare", "in/a", "in", "--min-count=1").output()


@on_routes()
def test_an_empty_file_gives_nothing(write, route):
    counts = fastwc.count(write(""), **route)
    assert (counts.most_common(), set(counts.stats().values())) == ([], {0})


def test_no_inputs_give_nothing(tmp_path):
    assert fastwc.top([]) == fastwc.top(tmp_path) == []


@pytest.mark.parametrize(
    ("text", "lines"), [("a", 1), ("a\n", 1), ("a\r", 1), ("a\r\n\n\rb", 4), (" ", 1), ("a\fb", 1)]
)
def test_an_unended_last_line_counts(write, text, lines):
    assert fastwc.count(write(text)).stats()["lines"] == lines


def test_lines_are_counted_before_filters(write):
    stats = fastwc.count(write("elm elm oak\nash\n"), grep="elm").stats()
    assert stats == {"bytes": 16, "lines": 2, "tokens": 3, "distinct": 2, "hapaxes": 1}


@ignoring_warnings
@every_kernel
def test_mapped_files_may_end_on_a_page_boundary(write, kernel):
    """Workers map files of a megabyte or more."""
    text = b"".join(samples.raw_text(Random(seed)) for seed in range(20))
    start = (text * ((1 << 20) // len(text) + 1)).removeprefix(samples.BOM)
    size = (len(start) // mmap.PAGESIZE + 2) * mmap.PAGESIZE
    endings = [b"z", b" z", b"\r", "\u3000".encode(), b"\xe3\x80"]
    files = [samples.BOM + start.ljust(size - 3 - len(end), b"q") + end for end in endings]
    run = {"workers": 1, "chunk_size": size, "kernel": kernel}
    counts = fastwc.count(map(write, files), **samples.AS_THEY_ARE, **run)
    whole = oracle.to_text(b"\n".join(data[3:] for data in files))
    assert counts.most_common() == oracle.ranked(Counter(whole.split()))
    assert counts.stats()["lines"] == sum(len(data.splitlines()) for data in files)


@pytest.mark.parametrize("options", [{}, {"tokens": "lines"}, {"ngram": 2}], ids=str)
def test_mapped_chunks_meet_inside_long_tokens_and_lines(write, options):
    random = Random(1)
    gaps = [b" ", b"\r\n", b"\r", "\u2003".encode()]
    sizes = [1, 8190, 8191, 8192, 65_535, 262_143, 262_144, 600_000]
    data = b"".join(b"q" * random.choice(sizes) + random.choice(gaps) for _ in range(40))
    counts = fastwc.count(write(data), workers=1, chunk_size="1.5M", **options)
    assert counts.most_common() == oracle.count(data, **options)


def test_a_folder_is_walked_without_hidden_entries_and_through_links(write, tmp_path):
    for name in ("in/a", "in/deep/er/b", "in/.hidden", "in/.git/c", "out/d", "out/e"):
        write(name, name)
    (tmp_path / "in/linked-folder").symlink_to(tmp_path / "out")
    (tmp_path / "in/linked-file").symlink_to(tmp_path / "out/e")
    os.mkfifo(tmp_path / "in/pipe")
    assert list(fastwc.count(tmp_path / "in")) == ["in/a", "in/deep/er/b", "out/d", "out/e"]
    named = [tmp_path / "in/.hidden", tmp_path / "in/linked-folder"]
    assert list(fastwc.count(named)) == ["in/.hidden", "out/d", "out/e"]


def test_a_broken_link_in_a_folder_is_a_missing_file(tmp_path):
    (tmp_path / "broken").symlink_to("nowhere")
    with pytest.raises(FileNotFoundError, match="broken: No such file"):
        fastwc.count(tmp_path)


def test_many_small_files_share_tasks(write, tmp_path, told):
    for n in range(200):
        write(f"elm {n % 2}")
    assert fastwc.count(tmp_path, workers=2) == {"elm": 200, "0": 100, "1": 100}
    assert "map: 1 task," in told()


def test_a_glob_takes_each_match_once(write, tmp_path):
    for name in ("a.log", "b.txt", "old/c.log"):
        write(name, name)
    assert fastwc.count(tmp_path / "*.log") == {"a.log": 1}
    assert fastwc.count(tmp_path / "**/*.log") == {"a.log": 1, "old/c.log": 1}
    assert fastwc.count(tmp_path / "**") == {"a.log": 1, "b.txt": 1, "old/c.log": 1}


@pytest.mark.parametrize("glob", ["**", "**/", "**/*", "**/*.txt", "**/**/*.txt"])
def test_a_glob_that_descends_gives_what_the_folder_does(write, tmp_path, glob):
    write("elm", "g/a.txt")
    write("oak", "g/x/b.txt")
    for name in ("g/self", "g/x/up"):
        (tmp_path / name).symlink_to(tmp_path / "g")
    assert fastwc.count(f"{tmp_path}/g/{glob}") == {"elm": 1, "oak": 1}


@pytest.mark.parametrize("glob", ["", "**/*.txt"])
def test_folders_that_all_link_to_each_other_are_walked_to_an_end(write, tmp_path, glob):
    for n in range(14):
        write("elm", f"{n}/a.txt")
        for other in range(14):
            (tmp_path / f"{n}/to-{other}").symlink_to(f"../{other}")
    assert fastwc.count(f"{tmp_path}/0/{glob}") == {"elm": 14}


def test_a_plain_wildcard_follows_a_linked_folder_as_the_shell_does(write, tmp_path, monkeypatch):
    write("elm", ".store/a.txt")
    write("oak", "b.txt")
    (tmp_path / "link").symlink_to(".store")
    monkeypatch.chdir(tmp_path)
    assert fastwc.count("*/*.txt") == fastwc.count("*/") == fastwc.count(".s*/a.txt") == {"elm": 1}


@pytest.mark.parametrize("glob", ["", "**/*.txt", "*/*.txt"])
def test_a_folder_that_cannot_be_listed_is_never_left_out(write, tmp_path, monkeypatch, glob):
    """Root may list any folder, so the refusal is staged."""
    write("elm", "open/a.txt")
    write("oak", "private/a.txt")

    def scandir(path, real=os.scandir):
        if path.endswith("/private/"):
            raise PermissionError(errno.EACCES, "Permission denied")
        return real(path)

    monkeypatch.setattr(os, "scandir", scandir)
    with pytest.raises(fastwc.FastwcError, match="/private: Permission denied"):
        fastwc.count(f"{tmp_path}/{glob}")


@pytest.mark.skipif(sys.platform != "linux", reason="other systems have shorter paths")
def test_a_folder_may_be_deeper_than_python_recurses(tmp_path):
    folders = [f"{tmp_path}{'/d' * depth}" for depth in range(1, 1101)]
    for folder in folders:
        os.mkdir(folder)
    (file := Path(folders[-1], "a.txt")).write_text("elm")
    try:
        assert fastwc.count(tmp_path, exclude="*.log") == {"elm": 1}
        assert fastwc.count(tmp_path / "**/*.txt") == {"elm": 1}
    finally:  # pytest would remove it by recursion.
        file.unlink()
        for folder in reversed(folders):
            os.rmdir(folder)


def test_a_file_of_that_very_name_wins_over_a_glob(write):
    write("oak", "a1.txt")
    assert fastwc.count(write("elm", "a[1].txt")) == {"elm": 1}


def test_a_tilde_is_the_home_folder(write, tmp_path, monkeypatch):
    write("elm", "trees.txt")
    monkeypatch.setenv("HOME", str(tmp_path))
    assert fastwc.count("~/trees.txt") == {"elm": 1}


def test_a_tilde_means_the_same_in_every_other_path(write, tmp_path, monkeypatch):
    write("elm", "home/stop.txt")
    monkeypatch.setenv("HOME", str(tmp_path / "home"))
    monkeypatch.chdir(tmp_path)
    counts = fastwc.count(write("elm oak"), stop_words="~/stop.txt", checkpoint="~/job", workers=1)
    counts.save("~/trees.tsv")
    assert (tmp_path / "home/trees.tsv").read_text() == "1\toak\n"
    assert not (tmp_path / "~").exists()


@on_routes("direct", "pool-reducers")
def test_names_need_not_be_text(write, route):
    path = write("elm", "caf\udce9 \n/caf\udce9.txt" if sys.platform == "linux" else "a \n/b")
    assert fastwc.count(path, temp_dir=path.parent, **route) == {"elm": 1}


@pytest.mark.parametrize("name", ["absent.txt", "absent-*.txt", "", "nul\0"])
def test_a_missing_input_is_a_file_not_found_error(write, name):
    with pytest.raises(FileNotFoundError, match="No such file") as caught:
        fastwc.count([write("elm"), name])
    assert isinstance(caught.value, fastwc.FastwcError)
    assert str(caught.value).startswith(f"{name}: ")


def test_text_given_as_a_name_points_to_count_texts():
    with pytest.raises(FileNotFoundError, match="count_texts"):
        fastwc.count("to be or not to be")


@pytest.mark.parametrize("inputs", [None, 3, [["a"]], sys.__stdin__], ids=type)
def test_inputs_must_be_paths(inputs):
    with pytest.raises(ValueError, match="path"):
        fastwc.count(inputs)


@on_routes("direct", "inline", "pool-reducers")
def test_a_fifo_counts_as_a_regular_copy_does(tmp_path, route):
    data = samples.zipf_text(Random(1), 100)
    os.mkfifo(fifo := tmp_path / "fifo")
    with ThreadPoolExecutor() as threads:
        threads.submit(fifo.write_bytes, data)
        counts = fastwc.count(fifo, **route)
    assert (counts.most_common(), counts.stats()) == (oracle.count(data), oracle.stats(data))


def test_a_pipe_that_outgrows_the_caller_loses_nothing(write, tmp_path, told):
    os.mkfifo(fifo := tmp_path / "fifo")
    with ThreadPoolExecutor() as threads:
        threads.submit(fifo.write_bytes, b"elm oak " * 5_000_000)
        counts = fastwc.count([write("ash"), fifo, write("yew")])
    assert counts == {"elm": 5_000_000, "oak": 5_000_000, "ash": 1, "yew": 1}
    assert "map:" in told()


@pytest.mark.skipif(not os.path.exists("/proc/version"), reason="needs /proc")
@on_routes("direct", "pool")
def test_a_file_whose_size_is_not_its_content_is_read_whole(route):
    expected = oracle.count(Path("/proc/version").read_bytes())
    assert fastwc.count("/proc/version", **route).most_common() == expected != []


def test_standard_input_may_come_among_files(run, write):
    assert run("count", write("el"), "-", write("el"), stdin="m el").output() == b"3\tel\n1\tm\n"


@pytest.mark.parametrize("arguments", [[], ["/dev/stdin", "--workers=2"]])
def test_standard_input_may_be_a_file(run, write, arguments):
    with open(write("\ufeffelm oak elm"), "rb") as file:
        assert run("count", *arguments, stdin=file).output() == b"2\telm\n1\toak\n"
