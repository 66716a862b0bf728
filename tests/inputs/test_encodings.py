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


@pytest.mark.parametrize("pack", [bytes, gzip.compress])
@pytest.mark.parametrize("encoding", ["utf-16", "utf-16-le", "utf-16-be", "utf-32", "cp1252"])
def test_text_that_is_plainly_not_utf8_gets_one_warning(write, encoding, pack):
    data = "elm café elm".encode(encoding)
    with pytest.warns(fastwc.FastwcWarning, match=r"saved.txt: .*encoding=") as warned:
        counts = fastwc.count([write("oak"), write(pack(data), "saved.txt")])
    assert len(warned) == 1
    assert set(counts) == {"oak", *data.decode("utf-8", "surrogateescape").split()}


@on_routes("inline", "pool-reducers")
@pytest.mark.parametrize("k", [None, 1])
def test_the_warning_comes_once_from_many_tasks(write, route, k):
    with pytest.warns(fastwc.FastwcWarning, match="encoding=") as warned:
        fastwc.count(write("café café oak\n".encode("cp1252") * 20), k=k, **route)
    assert len(warned) == 1


def test_a_folder_of_such_files_does_not_flood_the_terminal(write):
    with pytest.warns(fastwc.FastwcWarning, match="input-0.txt and 29 more: is not") as warned:
        fastwc.count([write(b"caf\xe9") for _ in range(30)])
    assert len(warned) == 1


def test_a_stray_byte_outside_the_rows_or_a_named_encoding_gets_no_warning(write):
    assert fastwc.top(write("café café \udcff a"), 2) == [("café", 2), ("a", 1)]
    assert fastwc.count(write(b"caf\xe9"), encoding="utf-8") == {"caf\udce9": 1}


def test_the_command_warns_and_still_succeeds(run, write):
    write("elm oak elm".encode("utf-16"), "wide.txt")
    assert run("count", "wide.txt", "--encoding", "utf-16").output() == b"2\telm\n1\toak\n"
    status, _, err = run("count", "wide.txt")
    assert (status, err.count("\n")) == (0, 1)
    assert err.startswith("fastwc: warning: wide.txt: ") and "--encoding" in err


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
