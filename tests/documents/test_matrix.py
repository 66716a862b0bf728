import json
import pickle
import random
import zipfile

import numpy as np
import pandas as pd
import pyarrow as pa
import pytest
from routes import both_paths, on_routes
from sklearn.base import clone
from sklearn.exceptions import NotFittedError
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import Pipeline
from sklearn.svm import LinearSVC

import fastwc
from fastwc.errors import InputError, UsageError
from fastwc.sklearn import Vectorizer

LIKE_SKLEARN = {"pattern": r"(?u)\b\w\w+\b", "lower": True, "ngram_within": "document"}


@pytest.fixture(scope="module")
def texts():
    rng = random.Random(0)
    words = [f"{stem}{n}" for stem in ("Elm", "oak", "érable") for n in range(120)] + ["a", "-"]
    weights = [1 / (rank + 1) for rank in range(len(words))]
    sizes = [rng.choice([0, 3, 10, 200]) for _ in range(24)]
    return [
        "".join(w + rng.choice("  \n,") for w in rng.choices(words, weights, k=n)) for n in sizes
    ]


def assert_equal(matrix, vectorizer, texts):
    expected = vectorizer.fit_transform(texts)
    expected.sort_indices()
    assert matrix.tokens == vectorizer.get_feature_names_out().tolist()
    for name in ("indptr", "indices", "data"):
        assert np.array_equal(getattr(matrix.counts, name), getattr(expected, name))


@both_paths
@pytest.mark.parametrize("ngram", [(1, 1), (1, 3), (2, 2)])
@pytest.mark.parametrize("limits", [{}, {"min_df": 2, "max_df": 0.4}, {"min_df": 0.1, "max_df": 9}])
def test_it_equals_count_vectorizers(texts, kernel, ngram, limits):
    matrix = fastwc.matrix_texts(texts, kernel=kernel, ngram=ngram, **limits, **LIKE_SKLEARN)
    assert_equal(matrix, CountVectorizer(ngram_range=ngram, **limits), texts)


@on_routes("direct", "pool-reducers")
def test_records_give_the_rows_of_their_texts(texts, tmp_path, route):
    (path := tmp_path / "a.jsonl").write_text("\n".join(json.dumps({"t": t}) for t in texts))
    route = route | {"chunk_size": 2000} if route else route
    matrix = fastwc.matrix(path, column="t", min_df=2, **route, **LIKE_SKLEARN)
    assert_equal(matrix, CountVectorizer(min_df=2), texts)
    assert matrix.documents == range(len(texts))
    assert matrix.counts.indices.dtype == np.int32


def test_files_and_members_are_named_rows_even_if_empty(tmp_path):
    (tmp_path / "a.txt").write_text("elm oak elm")
    (tmp_path / "b.txt").touch()
    with zipfile.ZipFile(tmp_path / "c.zip", "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("empty", "")
        archive.writestr("full", "oak")
    counts, tokens, documents = matrix = fastwc.matrix(tmp_path)
    assert documents == [f"{tmp_path}/{n}" for n in ("a.txt", "b.txt", "c.zip/empty", "c.zip/full")]
    assert (tokens, counts.toarray().tolist()) == (["elm", "oak"], [[2, 1], [0, 0], [0, 0], [0, 1]])
    assert repr(matrix) == "Matrix: 4 documents × 2 tokens, 3 entries"


@pytest.mark.parametrize("holder", [list, iter, pd.Series, pa.array])
def test_null_and_empty_texts_keep_their_rows(holder):
    counts, tokens, _ = fastwc.matrix_texts(holder([None, "b\na", "", "a", None]))
    assert (tokens, counts.toarray().tolist()) == (
        ["a", "b"],
        [[0, 0], [1, 1], [0, 0], [1, 0], [0, 0]],
    )


def test_no_texts_give_no_rows():
    assert fastwc.matrix_texts([]).counts.shape == (0, 0)
    assert fastwc.matrix_texts([], vocabulary=["a"]).counts.shape == (0, 1)


def test_k_keeps_the_most_frequent_of_those_within_the_limits():
    texts = ["a z z z b", "a y y b", "a c"]
    assert fastwc.matrix_texts(texts, k=2).tokens == ["a", "z"]
    assert fastwc.matrix_texts(texts, k=2, max_df=2).tokens == ["b", "z"]
    assert fastwc.matrix_texts(texts, k=1, min_df=2, max_df=2).tokens == ["b"]


@pytest.mark.parametrize("vocabulary", [["oak", "yew", "elm"], {"elm": 2, "oak": 0, "yew": 1}])
def test_a_vocabulary_fixes_the_columns_and_their_order(vocabulary):
    counts, tokens, _ = fastwc.matrix_texts(["elm ash oak elm"], vocabulary=vocabulary)
    assert tokens == ["oak", "yew", "elm"]
    assert (counts.indices.tolist(), counts.data.tolist()) == ([0, 2], [1, 2])


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"vocabulary": ["a", "a"]}, "'a' twice"),
        ({"vocabulary": {"a": 1}}, "columns from 0"),
        ({"vocabulary": "words.txt"}, "collection of str"),
        ({"vocabulary": ["a"], "min_df": 2}, "conflict"),
        ({"vocabulary": ["a"], "min_count": 2}, "conflict"),
        ({"min_df": 1.5}, "share up to 1.0"),
        ({"min_df": 2, "max_df": 1}, "at most 1"),
        ({"doc_freq": True}, "counts > 0"),
        ({"by": "x"}, "unknown option 'by'"),
    ],
)
def test_wrong_options_are_refused(options, cause):
    with pytest.raises(UsageError, match=cause):
        fastwc.matrix_texts(["a", "a"], **options)


@pytest.mark.filterwarnings("ignore:.*less than the processes")
def test_a_matrix_that_cannot_fit_is_refused_with_its_size_and_the_cure():
    texts = [" ".join(map(str, range(1000)))] * 100
    size = r"100 documents by 1,000 tokens with 100,000 entries needs 1\.3 MB.*min_df"
    with pytest.raises(InputError, match=size):
        fastwc.matrix_texts(texts, memory="1MB")
    assert fastwc.matrix_texts(texts, memory="1MB", k=10).counts.nnz == 1000


def test_the_vectorizer_transforms_new_texts_as_sklearns_does(texts):
    ours = Vectorizer(ngram=(1, 2), min_df=2, **LIKE_SKLEARN).fit(texts[:12])
    theirs = CountVectorizer(ngram_range=(1, 2), min_df=2).fit(texts[:12])
    assert ours.vocabulary_ == theirs.vocabulary_
    assert ours.get_feature_names_out().tolist() == theirs.get_feature_names_out().tolist()
    copy = pickle.loads(pickle.dumps(ours))
    assert np.array_equal(copy.transform(texts).toarray(), theirs.transform(texts).toarray())


def test_the_vectorizer_works_in_a_pipeline_and_a_grid_search():
    """Only the order of the words tells the classes apart."""
    texts, labels = ["Elms oaks", "oak elm"] * 6, [0, 1] * 6
    steps = [("counts", Vectorizer(lower=True, transform=str.strip)), ("model", LinearSVC())]
    grid = {"counts__ngram": [1, (1, 2)], "counts__transform": [lambda word: word[:3]]}
    search = GridSearchCV(Pipeline(steps), grid, cv=2, error_score="raise").fit(texts, labels)
    assert (search.best_params_["counts__ngram"], search.best_score_) == ((1, 2), 1.0)
    assert search.predict(["OAKS ELMS"]).tolist() == [1]


def test_a_clone_has_the_options_and_is_not_fitted():
    copy = clone(Vectorizer(lower=True, transform=str.upper).fit(["a"]))
    shown = {"lower": True, "transform": str.upper, "fold": False, "min_df": 1, "ngram": None}
    assert shown.items() <= copy.get_params().items()
    assert "lower=True" in repr(copy)
    with pytest.raises(NotFittedError):
        copy.transform(["a"])
    with pytest.raises(UsageError, match="did you mean lower"):
        copy.set_params(lowercase=True)
    with pytest.raises(UsageError, match="in a list"):
        copy.fit("one text")
    with pytest.raises(UsageError, match="no token is left"):
        copy.fit([""])
    with pytest.raises(UsageError, match="one row, so it takes no document"):
        copy.set_params(document="line").fit(["a\nb"])


def test_a_vectorizer_with_a_vocabulary_needs_no_fitting():
    texts, vocabulary = ["elm oak elm", "ash"], ["oak", "elm"]
    ours, theirs = Vectorizer(vocabulary=vocabulary), CountVectorizer(vocabulary=vocabulary)
    assert ours.transform(texts).toarray().tolist() == theirs.transform(texts).toarray().tolist()
    assert list(clone(ours).get_feature_names_out()) == vocabulary


def test_a_vectorizer_passes_on_a_switch_that_is_off():
    from fastwc.sklearn import Vectorizer

    assert [*Vectorizer(strip_ansi=False).fit(["\x1b[1melm"]).vocabulary_] == ["\x1b[1melm"]
