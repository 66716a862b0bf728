"""Saved counts of many tokens, which a writer has to divide into batches."""

import pytest

import fastwc

EXPECTED = {f"token{number}": 1 + number % 3 for number in range(300_000)}


@pytest.mark.parametrize("name", ["counts.arrow", "counts.parquet"])
def test_a_large_vocabulary_is_read_back_as_it_was_saved(write, run, tmp_path, name):
    text = write("".join(f"{token}\n" * count for token, count in EXPECTED.items()))
    run("count", text, "-o", name).output()
    assert dict(fastwc.load(tmp_path / name).items()) == EXPECTED
