import hashlib
import os
from collections import Counter

import pytest
from wordcount import COMMAND

from fastwc import FastwcError
from fastwc.api.bench.generate import generate


@pytest.fixture(scope="module")
def text(tmp_path_factory):
    path = tmp_path_factory.mktemp("generated") / "text.txt"
    generate(path, "4MB")
    return path.read_bytes()


def test_a_seed_gives_the_same_bytes_in_every_release(text):
    assert hashlib.sha256(text).hexdigest()[:16] == "372d5ed83a172e6a"


def test_the_text_is_lines_of_words(text):
    assert set(text) <= set(b"abcdefghijklmnopqrstuvwxyz \n")
    assert 11.5 < len(text.split()) / text.count(b"\n") < 12.5


@pytest.mark.parametrize("rank", [2, 10, 100, 1000, 3000])
def test_a_words_count_is_inverse_to_its_rank(text, rank):
    counts = sorted(Counter(text.split()).values(), reverse=True)
    assert counts[rank - 1] * rank == pytest.approx(counts[0], rel=0.12)


@pytest.mark.parametrize(("size", "length"), [(0, 0), (1, 1), ("1.5k", 1536), ("1MB", 10**6)])
def test_a_smaller_size_gives_the_start_of_the_same_text(tmp_path, text, size, length):
    generate(tmp_path / "small.txt", size)
    assert (tmp_path / "small.txt").read_bytes() == (text[: length - 1] + b"\n")[:length]


def test_a_dash_is_standard_output_and_another_seed_gives_other_text(run, text):
    other = run("generate", "-", "--size", "1KB", "--seed", 7).output()
    assert len(other) == 1000 and other[:100] != text[:100]


def test_an_existing_file_is_kept(run, write):
    path = write("my thesis", "big.txt")
    assert "big.txt: exists" in run("generate", "big.txt", "--size", 100).failure()
    assert path.read_text() == "my thesis"


def test_only_the_seeds_own_text_is_replaced(write, text):
    path = write(text[:999] + b"\n")
    for length in (1000, 3000):
        generate(path, length)
        assert path.read_bytes() == text[: length - 1] + b"\n"
    edited = write(text[:-2] + b"!\n")
    for kept, seed in ((path, 1), (edited, 0)):
        with pytest.raises(FastwcError, match="exists"):
            generate(kept, 10, seed)


def test_a_write_that_fails_leaves_no_file(run, tmp_path):
    limited = ["sh", "-c", 'ulimit -f 64; exec "$@"', "sh", *COMMAND]
    ending = run("generate", "big.txt", "--size", "1MB", command=limited)
    assert "big.txt: cannot be written" in ending.failure()
    assert os.listdir(tmp_path) == []


@pytest.mark.parametrize(
    ("name", "options", "message"),
    [
        ("a.txt", {"size": "lots"}, "size must be a size"),
        ("a.txt", {"size": "900000TB"}, "will not fit"),
        ("a.txt", {"seed": -1}, "seed must be a whole number"),
        ("absent/a.txt", {}, "No such file"),
        (".", {}, "Is a directory"),
    ],
)
def test_what_cannot_be_made_is_refused(tmp_path, name, options, message):
    with pytest.raises(FastwcError, match=message):
        generate(tmp_path / name, **options)
    assert os.listdir(tmp_path) == []
