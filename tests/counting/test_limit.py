"""One token, or one line where whole lines are needed, may have 64 MiB."""

import gzip
import re

import pytest

import fastwc

LIMIT = 64 << 20
START = b"elm oak\n"


@pytest.fixture
def with_token_of(tmp_path):
    """Make a sparse file in which a token of some size, nearly all NULs, starts at byte 8."""

    def make(size, after):
        with open(tmp_path / "long.txt", "wb") as file:
            file.write(START + b"q" * 100)
            file.truncate(len(START) + size)
            file.seek(0, 2)
            file.write(after)
        return tmp_path / "long.txt"

    return make


def test_a_token_at_the_limit_is_counted(with_token_of):
    counts = fastwc.count(with_token_of(LIMIT, "\u3000elm".encode()), encoding="utf-8")
    assert [(len(token), count) for token, count in counts.items()] == [(3, 2), (3, 1), (LIMIT, 1)]


@pytest.mark.parametrize(
    ("excess", "after", "options", "unit"),
    [
        (1, b" elm", {}, "token"),
        (1, b"", {"workers": 1, "chunk_size": "1GB", "k": 1}, "token"),
        (1, b"\r\nelm", {"tokens": "lines"}, "line"),
        (-10, b" elm" * 10, {"grep": "elm"}, "line"),
        (1, b"", {"kernel": "python"}, "token"),
        (1 << 30, b"", {}, "token"),
    ],
)
def test_past_the_limit_is_refused_with_file_and_offset(
    with_token_of, excess, after, options, unit
):
    message = f"long.txt: the {unit} at byte 8 is longer than the limit of 64 MiB"
    with pytest.raises(fastwc.FastwcError, match=message):
        fastwc.count(with_token_of(LIMIT + excess, after), encoding="utf-8", **options)


def test_a_stream_past_the_limit_fails_with_one_line(run, write):
    write(gzip.compress(START) + gzip.compress(b"q" * (1 << 20)) * 2000, "bomb.gz")
    message = "bomb.gz: the token at byte 8 is longer than the limit of 64 MiB"
    assert run("top10", "bomb.gz").failure() == message


def test_a_text_in_memory_past_the_limit_is_refused():
    with pytest.raises(fastwc.FastwcError, match="limit of 64 MiB"):
        fastwc.count_texts(["q" * (LIMIT + 1)])


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({}, "a token of 8 MiB"),
        ({"lower": True, "k": 1}, "a token of 8 MiB"),
        ({"pattern": "[a-z]l[a-z]"}, "long.txt: a line or token of 8 MiB"),
        ({"ngram": 2}, "long.txt: a line or token of 8 MiB"),
    ],
)
@pytest.mark.filterwarnings("ignore:.*less than the processes")
def test_too_little_memory_for_a_long_token_is_refused_with_enough(write, options, cause):
    path = write(f"elm {'é' * (4 << 20)} elm\n", "long.txt")
    with pytest.raises(fastwc.FastwcError, match=f"{cause} needs at least memory=") as caught:
        fastwc.count(path, memory="30MB", workers=1, **options)
    enough = re.search(r'memory="(\d+MB)" with workers=1$', str(caught.value))[1]
    assert fastwc.count(path, memory=enough, workers=1, **options).total() >= 2
