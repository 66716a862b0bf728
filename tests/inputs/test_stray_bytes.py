"""A stray byte stays in its token, unless a step must know the characters."""

import gzip

import pytest
from routes import both_paths, on_routes

import fastwc
from fastwc.errors import InputError

pytestmark = pytest.mark.filterwarnings("error::fastwc.FastwcWarning")

TEXT = "the elm\n" * 30 + "café naïve\n"
NEEDING_CHARACTERS = [
    {"tokens": "words"},
    {"tokens": "graphemes"},
    {"lower": True},
    {"fold": True},
    {"pattern": r"\w+"},
    {"pattern": r"caf\xe9"},
    {"pattern": r"\bcaf.?\b"},
    {"replace": (r"\W", "")},
    {"grep": "é"},
    {"exclude_lines": "é"},
    {"where": "1 = café"},
    {"stop_words": ["café"]},
    {"only": ["café"]},
]


@both_paths
@pytest.mark.parametrize("options", NEEDING_CHARACTERS, ids=str)
def test_the_refusal_names_the_line_and_a_cure_that_works(write, kernel, options):
    path = write(TEXT.encode("cp1252"), "old.txt")
    with pytest.raises(InputError, match=r"old\.txt: line 31: is not UTF-8.*encoding.*cp1252"):
        fastwc.count(path, kernel=kernel, **options)
    assert fastwc.count(path, encoding="cp1252", **options) == fastwc.count(write(TEXT), **options)


@on_routes("inline", "pool")
@pytest.mark.parametrize("pack", [bytes, gzip.compress])
@pytest.mark.parametrize("k", [None, 1])
def test_the_line_is_counted_from_the_start_of_the_file(write, route, pack, k):
    with pytest.raises(InputError, match="line 31: "):
        fastwc.count(write(pack(TEXT.encode("cp1252"))), k, lower=True, **route)


@pytest.mark.parametrize("others", [1, 40], ids=["few", "bundled"])
def test_among_several_files_the_cure_is_to_convert_it(write, tmp_path, others):
    for number in range(others):
        write(TEXT, f"in/{number}.txt")
    write(TEXT.encode("cp1252"), "in/old.txt")
    with pytest.raises(InputError, match=r"old\.txt: line 31: .*convert this file"):
        fastwc.count(tmp_path / "in", lower=True)


@pytest.mark.parametrize(
    "options",
    [{}, {"field": 1}, {"pattern": r"(?a)\w+\S"}, {"grep": "caf"}, {"stop_words": "english"}],
    ids=str,
)
def test_other_steps_keep_them_without_a_word(write, options):
    assert fastwc.count(write(TEXT.encode("cp1252")), **options)["caf\udce9"] == 1


def test_they_can_be_asked_for(write):
    assert fastwc.count(write(b"CAF\xc9"), lower=True, encoding="utf-8") == {"caf\udcc9": 1}


@both_paths
def test_only_the_column_that_is_counted_matters(write, kernel):
    path = write('tree,note\nELM,"a\nb"\nOak,café\n'.encode("cp1252"), "a.csv")
    assert fastwc.count(path, field="tree", lower=True, kernel=kernel) == {"elm": 1, "oak": 1}
    with pytest.raises(InputError, match=r"a\.csv: line 4: is not UTF-8"):
        fastwc.count(path, column="note", lower=True, kernel=kernel)
