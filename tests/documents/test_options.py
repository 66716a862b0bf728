import gzip
import json
import pickle
import shutil
from pathlib import Path

import pyarrow as pa
import pytest
from routes import both_paths, on_routes

import fastwc
from fastwc import flow
from fastwc.errors import MergeError, UsageError

DATA = Path(__file__).parents[1] / "data"
RECORDS = '{"t": "elm elm", "tags": ["a", "a", "b"]}\n{"t": null}\n{"t": "elm oak", "tags": "a"}\n'


def version_of(counts, path):
    counts.save(path)
    return json.loads(pa.ipc.open_file(path).schema.metadata[b"fastwc"])["version"]


@both_paths
def test_a_document_is_a_record_a_text_or_else_a_file(write, kernel):
    how = {"doc_freq": True, "kernel": kernel}
    records = fastwc.count(write(RECORDS), column="t", **how)
    assert (records, records.stats()["documents"]) == ({"elm": 2, "oak": 1}, 3)
    assert fastwc.count(write(RECORDS), field="tags", **how) == {"a": 2, "b": 1}
    assert fastwc.count_texts(["elm\nelm", "elm"], **how) == {"elm": 2}
    files = fastwc.count([write("elm\nelm", "a"), write("", "b"), write("elm", "c")], **how)
    assert (files, files.stats()["documents"]) == ({"elm": 2}, 3)


def test_a_pipe_and_a_compressed_file_are_one_document_each(run, write):
    packed = write(gzip.compress(b"elm oak\n" * 9), "a.gz")
    done = run("count", "-", packed, "--doc-freq", "--chunk-size", "20", stdin=b"elm ash\n" * 9)
    assert done.output() == b"2\telm\n1\tash\n1\toak\n"


@on_routes("direct", "pool")
def test_texts_stay_apart_when_their_colours_are_stripped(route):
    texts = ["\x1b[1;31melm\x1b[0m elm", "elm", "oak elm"]
    assert fastwc.count_texts(texts, doc_freq=True, strip_ansi=True, **route) == {
        "elm": 3,
        "oak": 1,
    }


def test_shares_are_of_the_documents():
    top = fastwc.count_texts(["elm elm oak", "elm", "", "ash"], doc_freq=True).top(1)
    assert top.tokens == 4
    assert "50.00%" in repr(top) and "Of 4 documents" in top._repr_html_()
    a, b = (fastwc.count_texts([word, ""], doc_freq=True) for word in ("elm", "oak"))
    assert "A (2 documents)" in a.compare(b)._repr_html_()


def test_frequencies_save_and_add_up_but_not_with_plain_counts(write, tmp_path):
    text, saved = write("elm elm\nelm oak\n"), tmp_path / "saved.arrow"
    counts = fastwc.count(text, doc_freq=True, document="line")
    assert version_of(counts, saved) == 2
    for twice in (
        fastwc.load(saved) + counts,
        *map(fastwc.count, ([saved, shutil.copy(saved, f"{saved}.copy")], [saved, text])),
    ):
        assert (twice, twice.stats()["documents"]) == ({"elm": 4, "oak": 2}, 4)
    for other in (fastwc.count(text), fastwc.count([text, write("elm")], doc_freq=True)):
        with pytest.raises(MergeError, match="differ in doc"):
            counts + other


def test_counts_that_know_their_documents_add_to_plain_ones(write, tmp_path):
    plain, known = (
        fastwc.count(write("elm\n\nelm")),
        fastwc.count(write("a\n\nb"), document="paragraph"),
    )
    assert (version_of(plain, tmp_path / "a.arrow"), version_of(known, tmp_path / "b.arrow")) == (
        1,
        2,
    )
    assert (
        fastwc.count(
            [tmp_path / "b.arrow", shutil.copy(tmp_path / "b.arrow", tmp_path / "c")]
        ).stats()["documents"]
        == 4
    )
    assert "documents" not in fastwc.count([tmp_path / "a.arrow", tmp_path / "b.arrow"]).stats()
    assert "documents" not in (plain + known).stats()


@pytest.mark.parametrize("suffix", ["arrow", "parquet", "pickle"])
def test_released_files_with_documents_open_whole(suffix):
    path = DATA / f"version-2-documents.{suffix}"
    counts = pickle.loads(path.read_bytes()) if suffix == "pickle" else fastwc.load(path)
    assert counts.most_common() == [("ELM", 2), ("ELM OAK", 1), ("OAK", 1)]
    assert counts.stats()["documents"] == 3
    options = {"tokens": "words", "fold": True, "ngram": (1, 2), "ngram_within": "clause"}
    more = fastwc.count_texts(["oak"], doc_freq=True, transform=str.upper, **options)
    assert counts + more == {"ELM": 2, "OAK": 2, "ELM OAK": 1}


def test_one_file_is_one_document_only_on_request(write):
    with pytest.raises(UsageError, match="is one document"):
        fastwc.count(write("elm\nelm"), doc_freq=True)
    assert fastwc.count(write("elm\nelm"), doc_freq=True, document="file") == {"elm": 1}


def test_text_is_compared_by_the_documents_of_saved_counts(write, tmp_path, run):
    fastwc.count(write("elm\nelm\n"), doc_freq=True, document="line").save(tmp_path / "a.arrow")
    compare = ("compare", tmp_path / "a.arrow", write("elm elm\noak\n"))
    assert run(*compare, "--doc-freq").output().startswith(b"elm\t2\t1\t")
    assert "--document" in run(*compare, "--document", "paragraph").failure(2)


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"ngram": (3, 1)}, "shortest to the longest"),
        ({"ngram": "1..3"}, "range such as 1-3"),
        ({"ngram": "0-2"}, "from 1 up"),
        ({"ngram": 2, "ngram_within": "clause"}, 'ngram_within="clause" needs tokens="words"'),
        ({"ngram_within": "sentence"}, "one of line, clause"),
        ({"document": "record"}, "must be file or line or paragraph"),
        ({"document": "paragraph", "grep": "a"}, "blank lines"),
        ({"document": "paragraph", "where": "1 = a"}, "must be file or line"),
        ({"doc_freq": True, "by": 1}, "within a record"),
        ({"doc_freq": True, "by_file": True}, "conflict"),
        ({"only": 3}, "collection of str"),
    ],
)
def test_what_cannot_be_done_is_refused_by_name(write, options, cause):
    with pytest.raises(UsageError, match=cause):
        fastwc.count(write("a b"), **options)


def test_a_flow_has_lines_for_documents():
    lines = flow.items(["elm elm", "elm"])
    assert lines.count_tokens(doc_freq=True, document="line", workers=0) == {"elm": 2}
    with pytest.raises(UsageError, match="must be line"):
        lines.count_tokens(doc_freq=True, workers=0)


@pytest.mark.parametrize("kernel", ["auto", "python"])
def test_ngrams_run_through_a_records_text_but_not_through_a_files(write, kernel):
    records, options = write('{"t": "a\\nb"}\n{"t": "c d"}\n'), {"ngram": 2, "kernel": kernel}
    assert fastwc.count(records, column="t", **options) == {"a b": 1, "c d": 1}
    assert fastwc.count(records, column="t", ngram_within="line", **options) == {"c d": 1}
    assert fastwc.count(write("a\nb c"), **options) == {"b c": 1}


def test_the_scope_of_saved_counts_beats_the_default(write, tmp_path):
    records, saved = write('{"t": "a\\nb c"}\n'), tmp_path / "saved.arrow"
    fastwc.count(records, column="t", ngram=2, ngram_within="line").save(saved)
    assert fastwc.count([saved, records], column="t", ngram=2) == {"b c": 2}
    fastwc.count(records, column="t", ngram=2).save(saved)
    assert fastwc.count(saved, ngram=2) == {"a b": 1, "b c": 1}
