import gzip

import pytest
from routes import both_paths, on_routes

import fastwc

pytestmark = pytest.mark.filterwarnings("error::fastwc.FastwcWarning")


@both_paths
@pytest.mark.parametrize(
    ("encoding", "word"),
    [
        *((name, "😀") for name in ("utf-16", "utf-16-be", "utf-32", "UTF8", "utf-8-sig", "utf-7")),
        *(("cp1252", "€"), ("latin-1", "é"), ("koi8-r", "ель"), ("cp037", "é")),
        *(("shift_jis", "表"), ("iso2022_jp", "山"), ("gb18030", "山")),
    ],
)
def test_any_python_codec_is_read(count_small, write, kernel, encoding, word):
    data = f"{word} oak\r\n{word}".encode(encoding)
    for chunk_size in (None, 3):
        counts = count_small(write(data), encoding=encoding, kernel=kernel, chunk_size=chunk_size)
        assert counts == {word: 2, "oak": 1}
        assert (counts.stats()["bytes"], counts.stats()["lines"]) == (len(data), 2)


def test_a_bom_goes_even_where_the_codec_keeps_it(write):
    assert fastwc.count(write("\ufeffelm elm".encode("utf-16-le")), encoding="utf-16-le") == {
        "elm": 2
    }


@pytest.mark.parametrize("run", [{}, {"workers": 2, "chunk_size": "100K"}], ids=str)
def test_a_character_may_span_two_reads(write, run):
    path = write(("😀😀 " * 100_000).encode("utf-16"))
    assert fastwc.count(path, encoding="utf-16", **run) == {"😀😀": 100_000}


def test_a_byte_that_the_codec_lacks_stays_a_stray(write):
    assert fastwc.count(write(b"\x80\x81"), encoding="cp1252") == {"€\udc81": 1}


def test_data_that_the_codec_cannot_read_is_an_error(write):
    with pytest.raises(fastwc.FastwcError, match=r"odd.txt: not valid utf-16.*encoding="):
        fastwc.count(write("elm".encode("utf-16") + b"a", "odd.txt"), encoding="utf-16")


@on_routes("direct", "pool")
@pytest.mark.parametrize("pack", [bytes, gzip.compress])
@pytest.mark.parametrize("encoding", ["utf-8", "utf-16-le", "utf-16-be", "utf-32-le", "utf-32-be"])
def test_a_mark_tells_the_encoding(write, encoding, pack, route):
    path = write(pack(("\ufeff" + "elm café\r\n" * 20).encode(encoding)))
    assert fastwc.count([path, write("café")], lower=True, **route) == {"café": 21, "elm": 20}


def test_a_mark_beats_the_encoding_of_the_other_files(write):
    paths = [write("café".encode(codec)) for codec in ("cp1252", "utf-16", "utf-8-sig")]
    assert fastwc.count(paths, encoding="cp1252") == {"café": 3}


def test_so_it_does_in_a_pipe_a_table_and_a_large_folder(run, write, tmp_path):
    assert run("count", stdin="elm elm".encode("utf-16")).output() == b"2\telm\n"
    assert fastwc.count(write("tree\tn\nelm\t1\n".encode("utf-16"), "a.tsv"), field=1) == {"elm": 1}
    for number in range(40):
        write("elm".encode("utf-16" if number % 9 else "utf-8"), f"in/{number}")
    assert fastwc.count(tmp_path / "in") == {"elm": 40}


@both_paths
@pytest.mark.parametrize(
    "options", [{}, {"tokens": "words"}, {"field": -1}, {"grep": "k$", "ngram": 2}], ids=str
)
def test_other_line_ends_and_a_bom_count_as_the_clean_file_does(write, kernel, options):
    clean = "elm oak\n\nelm ash oak\n"
    expected = fastwc.count(write(clean), **options)
    for saved in (clean.replace("\n", "\r\n"), clean.replace("\n", "\r"), "\ufeff" + clean[:-1]):
        counts = fastwc.count(write(saved), kernel=kernel, **options)
        assert counts == expected != {}
        assert counts.stats()["lines"] == 3
