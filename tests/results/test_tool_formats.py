"""The formats that are for other tools, and those tools reading them."""

import csv

import pytest

import fastwc
from fastwc.errors import UsageError

TEXTS = ["élan oak", "élan"]


@pytest.mark.parametrize(
    ("format", "expected"),
    [
        ("token-tsv", "élan\t2\noak\t1\n"),
        ("word2vec", "</s> 2\nélan 2\noak 1\n"),
        ("excel", "\ufefftoken,count\nélan,2\noak,1\n"),
    ],
)
def test_in_python_and_from_workers(tmp_path, write, run, format, expected):
    fastwc.count_texts(TEXTS).save(tmp_path / "a", format)
    path = write("\n".join(TEXTS).encode())
    run("count", path, "-o", "b", "--format", format, "--workers", 2).output()
    assert (tmp_path / "a").read_bytes() == (tmp_path / "b").read_bytes() == expected.encode()


def test_summaries_and_other_results(tmp_path, run):
    path, summary = tmp_path / "a", fastwc.count_texts(TEXTS, sort="token")
    summary.save(path, "excel")
    assert [*csv.reader(path.read_text("utf-8").splitlines())][:2] == [
        ["\ufefftoken", "count"],
        ["oak", "1"],
    ]
    summary.save(path, "token-tsv")
    assert path.read_text("utf-8") == "oak\t1\nélan\t2\n"
    with pytest.raises(UsageError, match="word2vec"):
        summary.save(path, "word2vec")
    assert run("stats", "--format", "excel").output().startswith("\ufeffname,value\n".encode())


@pytest.mark.parametrize("sort", ["count", "token"])
@pytest.mark.parametrize("token", ["elm oak", ""])
def test_a_row_that_no_reader_can_split_is_refused(tmp_path, sort, token):
    counts = fastwc.count_texts(["|ash", f"|{token}"], field=2, delimiter="|", sort=sort)
    with pytest.raises(ValueError, match=f"cannot hold the token '{token}'"):
        counts.save(tmp_path / "a.vocab")
    counts.save(tmp_path / "a", "token-tsv")


def test_so_it_is_when_workers_could_write_the_file(run, write, tmp_path):
    ended = run("count", write(b"elm oak"), "--ngram", 2, "-o", "x.vocab", "--workers", 2)
    assert "'elm oak'" in ended.failure(2) and not (tmp_path / "x.vocab").exists()


def test_sentencepiece_learns_from_the_counts(tmp_path):
    sentencepiece = pytest.importorskip("sentencepiece")
    fastwc.count_texts(["ab"] + ["cd"] * 50).save(tmp_path / "a", "token-tsv")
    sentencepiece.SentencePieceTrainer.train(
        input=tmp_path / "a",
        input_format="tsv",
        model_type="bpe",
        model_prefix=tmp_path / "m",
        vocab_size=10,
        character_coverage=1,
        minloglevel=2,
    )
    model = sentencepiece.SentencePieceProcessor(model_file=str(tmp_path / "m.model"))
    assert model.encode("cd ab", out_type=str) == ["▁cd", "▁", "a", "b"]
