import importlib
import shutil
import subprocess
import sys
from collections import Counter

import numpy
import pytest
import sentencepiece
import Stemmer
from routes import both_paths, on_routes

import fastwc
from fastwc.errors import UsageError

TEXT = "Running runs the runner\nthe elms Elms RUNS\n" * 5


@both_paths
@pytest.mark.parametrize("options", [{}, {"ngram": 2}, {"doc_freq": True}])
def test_it_gets_each_distinct_token_once_after_folding(kernel, options):
    seen = Counter()

    def note(token):
        seen[token] += 1
        return token

    fastwc.count_texts([TEXT, "ÉLMS élms"], lower=True, transform=note, kernel=kernel, **options)
    assert seen == dict.fromkeys(["running", "runs", "the", "runner", "elms", "élms"], 1)


@both_paths
def test_stop_words_and_the_minimum_length_see_its_results(kernel):
    pieces = {"a": ["the", "xy", "", "é", "long"], "b": None, "c": "", "d": [], "the": "kept"}
    counts = fastwc.count_texts(
        ["a b c d the a"], transform=pieces.get, stop_words=["the"], min_length=2, kernel=kernel
    )
    assert counts.most_common() == [("long", 2), ("xy", 2), ("kept", 1)]
    assert counts.total() == 5


def test_word_pieces_are_those_of_the_whole_text(write, tmp_path):
    path, how = write(TEXT), {"model_type": "bpe", "vocab_size": 30, "minloglevel": 2}
    sentencepiece.SentencePieceTrainer.train(input=path, model_prefix=tmp_path / "m", **how)
    pieces_of = sentencepiece.SentencePieceProcessor(str(tmp_path / "m.model")).encode_as_pieces
    assert fastwc.count(path, transform=pieces_of, workers=2) == Counter(pieces_of(TEXT))


def test_lists_can_name_a_result_that_has_capitals(tmp_path):
    options = {"lower": True, "transform": lambda token: token if token == "elm" else "[UNK]"}
    assert fastwc.count_texts(["Elm oak"], stop_words=["[UNK]"], **options) == {"elm": 1}
    assert fastwc.count_texts(["Elm oak"], only=["[UNK]", "ELM"], **options).total() == 2
    fastwc.count_texts(["Elm oak"], **options).save(tmp_path / "a.arrow")
    assert fastwc.count(tmp_path / "a.arrow", stop_words=["[UNK]"]) == {"elm": 1}


@on_routes("direct", "pool-reducers")
@pytest.mark.parametrize("options", [{}, {"document": "line", "doc_freq": True}])
def test_a_function_that_cannot_be_pickled_works_too(write, route, options):
    stem = Stemmer.Stemmer("english").stemWord
    counts = fastwc.count(write(TEXT), lower=True, transform=stem, **route, **options)
    elms, runs = (5, 10) if options else (10, 15)
    assert counts == {"run": runs, "the": 10, "elm": elms, "runner": 5}


@both_paths
@pytest.mark.parametrize("options", [{}, {"ngram": 2}, {"workers": 2}])
@pytest.mark.parametrize(
    ("function", "message"),
    [
        (
            lambda token: {"elm": token}[token],
            r"<lambda> failed on the token 'oak': KeyError: 'oak'",
        ),
        (lambda token: token == "elm" and token, r"<lambda> returned False for the token 'oak'"),
        (lambda token: [token, 3][: 1 + (token == "oak")], r"returned \['oak', 3\] for the token"),
        (lambda token: numpy.array([token, token]), r"returned array\(.* for the token"),
        (lambda token: token.replace("oak", "\ud800"), r"returned '\\ud800' for the token 'oak'"),
    ],
)
def test_an_error_names_the_function_and_the_token(kernel, options, function, message):
    with pytest.raises(UsageError, match=message):
        fastwc.count_texts(["elm oak"], transform=function, kernel=kernel, **options)


@pytest.mark.parametrize(
    ("given", "message"),
    [
        ("stem", "MODULE:NAME"),
        ("no_such_module:stem", "No module named 'no_such_module'"),
        ("string:stem", "has no attribute 'stem'"),
        ("string:digits", "not a function"),
    ],
)
def test_a_name_that_gives_no_function_is_refused(given, message):
    with pytest.raises(UsageError, match=message):
        fastwc.count_texts(["elm"], transform=given)


def test_the_command_finds_a_module_in_the_users_folder(run, write):
    write("import Stemmer\nstem = Stemmer.Stemmer('english').stemWord\n", "stems.py")
    done = run("top1", write(TEXT), "--lower", "--transform", "stems:stem", "--workers", "2")
    assert done.output() == b"15\trun\n"


def test_a_scripts_cached_function_reaches_the_workers(run, write):
    script = """
import functools, sys, fastwc
@functools.cache
def first(token):
    return token[0]
print(fastwc.count(sys.argv[1], transform=first, workers=2).most_common(1))
"""
    assert run("-c", script, write(TEXT), command=[sys.executable]).output() == b"[('R', 10)]\n"


def test_workers_and_checkpoints_notice_an_edited_module(write, tmp_path, monkeypatch):
    """The method cannot be pickled, and nothing but the module's text tells its language."""
    monkeypatch.setattr(sys, "path", [str(tmp_path), *sys.path])
    text, run = write("running Katzen"), {"workers": 1, "checkpoint": tmp_path / "kept"}
    for language, stems in [("english", {"run", "Katzen"}), ("german", {"running", "Katz"})]:
        write(f"import Stemmer\nstem = Stemmer.Stemmer({language!r}).stemWord\n", "edited.py")
        importlib.invalidate_caches()
        assert set(fastwc.count(text, transform="edited:stem", **run)) == stems
        del sys.modules["edited"]


AFTER_A_FLOW = """
import fastwc
source = "import Stemmer; stem = Stemmer.Stemmer({!r}).stemWord"
open("reused.py", "w").write(source.format("english"))
fastwc.flow.items(["Katzen"] * 4).map(lambda word: __import__("reused").stem(word)).count(workers=2)
open("reused.py", "w").write(source.format("german"))
print(*fastwc.count("cats.txt", transform="reused:stem", ngram=2, workers=2, chunk_size=14))
"""


def test_a_worker_forgets_a_module_that_a_flow_imported_before_an_edit(write, tmp_path):
    """A process of its own makes sure that the count gets the flow's workers."""
    write("Katzen Katzen\n" * 4, "cats.txt")
    command = [sys.executable, "-B", write(AFTER_A_FLOW, "script.py")]
    assert subprocess.check_output(command, cwd=tmp_path) == b"Katz Katz\n"


def test_saved_counts_import_nothing_and_need_the_function_again(write, tmp_path, monkeypatch):
    write("def first(token):\n    return token[0]\n", "initials.py")
    monkeypatch.setattr(sys, "path", [str(tmp_path), *sys.path])
    text, saved = write("Elm elder oak"), tmp_path / "saved.arrow"
    fastwc.count(text, lower=True, transform="initials:first").save(saved)
    del sys.modules["initials"]

    assert fastwc.load(saved) + fastwc.count([saved, shutil.copy(saved, f"{saved}.copy")]) == {
        "e": 6,
        "o": 3,
    }
    with pytest.raises(UsageError, match=r"'initials:first'.* give it again"):
        fastwc.count([saved, text])
    assert "initials" not in sys.modules
    with pytest.raises(UsageError, match="another token rule: transform"):
        fastwc.count([saved, text], transform=str.upper)
    assert fastwc.count([saved, text], transform="initials:first") == {"e": 4, "o": 2}
    del sys.modules["initials"]


def test_counts_of_two_functions_with_one_name_are_not_added(write, tmp_path):
    def cutting(size):
        return lambda token: token[:size]

    text, saved = write("elm"), tmp_path / "saved.arrow"
    fastwc.count(text, transform=cutting(1)).save(saved)
    assert fastwc.count([saved, text], transform=cutting(1)) == {"e": 2}
    with pytest.raises(ValueError, match="different code"):
        fastwc.count([saved, text], transform=cutting(2))
    first, second = (fastwc.count(text, transform=f) for f in (lambda t: t[1], lambda t: t[2]))
    with pytest.raises(ValueError, match="different code"):
        first + second
