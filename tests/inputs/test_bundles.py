"""An input of many small files is read in bundles, which must change nothing."""

import gzip
import os
import zipfile
from contextlib import nullcontext
from random import Random

import oracle
import pytest
import samples
from routes import both_paths, on_routes

import fastwc
from fastwc.inputs.discover.names import resolve
from fastwc.inputs.scanner import Scanner

pytestmark = pytest.mark.filterwarnings("error::fastwc.FastwcWarning")

ELMS = {f"{n:02}.txt": b"elm\n" for n in range(40)}
RECORDS = {f"{n:02}.jsonl": b'{"t": "elm", "n": 1}\n{"t": "oak"}' for n in range(40)}


@pytest.fixture(params=["folder", "glob", "names", "zip"])
def given(request, write, tmp_path, monkeypatch):
    """Write some files, and return the input that stands for them. Each is then `in/NAME`."""
    monkeypatch.chdir(tmp_path)

    def given(files):
        if request.param == "zip":
            with zipfile.ZipFile("in", "w", zipfile.ZIP_DEFLATED) as archive:
                for name in sorted(files):
                    archive.writestr(name, files[name])
        else:
            for name, data in files.items():
                write(data, f"in/{name}")
        names = [f"in/{name}" for name in sorted(files)]
        inputs = {"glob": "in/**/*.*", "names": names}.get(request.param, "in")
        assert any(source.bundle for source in resolve(inputs, scanner=Scanner()))
        return inputs

    return given


def only(*kinds):
    return pytest.mark.parametrize("given", kinds, indirect=True)


@both_paths
def test_they_count_as_each_would_alone(given, kernel):
    texts = [samples.zipf_text(Random(seed), 5) for seed in range(40)]
    texts += [b"el", b"m\r", b"\nelm", b"", samples.BOM, samples.BOM + b"ash", b"yew " * 9000, b"a"]
    files = {f"{n:02}.txt": text for n, text in enumerate(texts)}
    inputs = given(files | {"03.txt": gzip.compress(texts[3])})
    for options in ({}, {"ngram": 2}, {"field": "-1"}):
        counts = fastwc.count(inputs, kernel=kernel, **options)
        assert counts.most_common() == oracle.count(*texts, **options)
    assert fastwc.count(inputs, kernel=kernel).stats() == oracle.stats(*texts)


@only("folder", "zip")
def test_the_sieve_samples_them_and_a_checkpoint_keeps_them(given, told, tmp_path):
    inputs = given({f"{n}.txt": b"elm " * 999 + b"%d" % n for n in range(300)})
    for _ in range(2):
        ranking = fastwc.top(inputs, 1, workers=2, chunk_size="500K", checkpoint=tmp_path / "kept")
        assert ranking == [("elm", 299_700)]
    assert "proved exact" in (log := told()) and "reused" in log


def test_each_is_still_a_file_and_a_document(given):
    inputs = given(ELMS | {"07.txt": b"oak oak", "08.txt": b""})
    assert ("in/07.txt", "oak", 2) in fastwc.count(inputs, by_file=True)
    counts = fastwc.count(inputs, doc_freq=True)
    assert (counts, counts.stats()["documents"]) == ({"elm": 38, "oak": 1}, 40)


@only("folder", "zip")
def test_a_file_that_is_left_out_is_named(given):
    with pytest.warns(fastwc.FastwcWarning, match=r"^in/07\.txt: not text"):
        assert fastwc.count(given(ELMS | {"07.txt": b"elm a\0"}))["elm"] == 39


@only("folder", "glob", "zip")
def test_options_pick_among_them(given):
    inputs = given(ELMS | {"a.log": b"oak", "b.txt": b"ash " * 200 + b"\0", "c.zip": b"yew"})
    assert fastwc.count(inputs, include="*.txt", skip_binary=True) == {"elm": 40}
    assert fastwc.count(inputs, exclude=["b.*", "00.*"]) == {"elm": 39, "oak": 1, "yew": 1}


@both_paths
def test_an_invalid_record_has_its_own_file_and_line(given, kernel):
    inputs = given(RECORDS | {"06.jsonl": b"", "07.jsonl": b'{"t": "elm"}\r\n\n{"t'})
    with pytest.raises(fastwc.FastwcError, match=r"^in/07.jsonl: line 3: not valid JSON"):
        fastwc.count(inputs, field="t", kernel=kernel)
    with pytest.warns(fastwc.FastwcWarning, match="1 skipped.* in/07.jsonl: line 3"):
        counts = fastwc.count(inputs, field="t", skip_invalid=True, kernel=kernel)
    assert counts == {"elm": 39, "oak": 38}


@pytest.mark.parametrize(
    ("odd", "its_sum"),
    [
        (b't,n\r\n"elm",5', 5),
        (b"n,t\n5,elm", 5),
        (b"t,n\nelm,2\nelm,3\ntotal,5", 5),
        (b't,n\nelm,5\n"a\\"b",1', 5),
        (b"t,n\nt,n,u\nelm,5,1\nelm,2,3", 7),
        (b"t,n", 0),
    ],
)
@only("folder")
def test_tables_with_one_header_are_read_as_each_would_be_alone(given, odd, its_sum):
    files = {f"{n:02}.csv": b't,n\nelm,1\n"a,b",2\n' for n in range(40)}
    with pytest.warns(match="07.csv: left out the last") if b"total" in odd else nullcontext():
        rows = fastwc.count(given(files | {"07.csv": odd}), field="t", sum="n")
    sums = {row[0]: row[-1] for row in rows}
    assert (sums["elm"], sums["a,b"]) == (39 + its_sum, 78)
    assert not {"t", "total"} & sums.keys()


@only("folder", "zip")
def test_each_file_of_records_has_its_own_layout(given):
    others = {"a.csv": b"T\nash", "b.json": b'{\n"t": "yew"}', "c.jsonl": b'{"u": 1}'}
    inputs = given(
        RECORDS | others | {"README.txt": b'{"t": "no"}', "_committed_1": b'{"t": "no"}'}
    )
    with pytest.warns(fastwc.FastwcWarning) as warned:
        assert fastwc.count(inputs, field="t") == {"elm": 40, "oak": 40, "ash": 1, "yew": 1}
    assert [str(each.message) for each in warned] == [
        "in/c.jsonl: no record has the column 't'",
        "in/README.txt: not records, and left out",
    ]


@only("folder", "names")
def test_saved_counts_among_them_are_known_by_content(given):
    inputs = given(ELMS)
    fastwc.count_texts(["oak"]).save("in/07.txt", format="arrow")
    assert fastwc.count(inputs) == {"elm": 39, "oak": 1}


@only("zip")
def test_a_member_that_is_damaged_is_named(given, write, tmp_path):
    data = bytearray((tmp_path / given(ELMS)).read_bytes())
    data[data.index(b"07.txt") + 7] ^= 1
    with pytest.raises(fastwc.FastwcError, match=r"^in/07.txt: this member .* is damaged"):
        fastwc.count(write(bytes(data), "in").name)


@only("folder")
@on_routes("direct", "pool")
def test_a_file_is_read_as_it_was_or_not_at_all(given, write, monkeypatch, route):
    def count_after(change):
        def find(*arguments):
            found = resolve(*arguments)
            change()
            return found

        inputs = given(ELMS)
        monkeypatch.setattr(fastwc.api.evaluation, "resolve", find)
        return fastwc.count(inputs, **route)

    assert count_after(lambda: write("elm\noak", "in/07.txt")) == {"elm": 40}
    with pytest.raises(fastwc.FastwcError, match=r"^in/07.txt: changed or replaced"):
        count_after(lambda: write("oak\nelm", "in/07.txt"))
    with pytest.raises(FileNotFoundError, match=r"^in/07.txt: deleted"):
        count_after(lambda: os.remove("in/07.txt"))


@only("folder")
def test_the_command_spares_each_of_them(given, run):
    assert "would be lost" in run("count", given(ELMS), "-o", "in/07.txt").failure(2)
