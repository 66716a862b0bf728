"""Seeded jobs over every kind of document, scope and input, against the oracle."""

import json
import random
from collections import Counter

import documents_oracle as expected
import oracle
import pytest
from routes import KERNELS, ignoring_warnings

import fastwc

pytestmark = ignoring_warnings

WORDS = [
    "elm",
    "Elm",
    "oak",
    "ash.",
    "the",
    "The",
    "3.14",
    "a,b",
    "café",
    "CAFÉ!",
    "楡。樫",
    "yew;",
]
WORDS += ["a-very-long-token-of-more-than-thirty-two-bytes", "_", "e.g.", "?"]
GAPS = [" "] * 12 + ["\n"] * 3 + ["\n\n", "\r\n", "\r\n\r\n", "\r", "\n \t\n", "\n\u3000\n", "\xa0"]
CUTS = [
    {},
    {"lower": True},
    {"tokens": "words"},
    {"tokens": "words", "lower": True},
    {"tokens": "words", "replace": [("[aé]", "")]},
    {"tokens": "graphemes"},
    {"pattern": r"\b\w\w+\b", "lower": True},
    {"pattern": r"[a-z]+\.?|\d"},
    {"pattern": r"(\w)(\w+)", "group": "2,1"},
    {"pattern": r"(\w)\w*\1"},  # by `re`
    {"field": "2"},
    {"field": "2,1", "lower": True},
]


def chop(token):
    return {"the": None, "oak": ["o", "", "k"], "Elm": []}.get(token, token[:3])


def text(rng, most):
    return "".join(rng.choice(WORDS) + rng.choice(GAPS) for _ in range(rng.randrange(most)))[
        : rng.choice([None, -1])
    ]


def rule(rng):
    options = dict(rng.choice(CUTS))
    if "field" not in options and rng.random() < 0.7:
        options["ngram"] = rng.choice([2, 3, (1, 2), (1, 3), (2, 4)])
        scopes = ["line", "paragraph", "document", "document"]
        scopes += ["clause"] * 3 * (options.get("tokens") == "words")
        options["ngram_within"] = rng.choice(scopes)
    extras = {"stop_words": ["the"], "min_length": 3, "transform": chop, "exclude_lines": ["^oak"]}
    return options | {name: value for name, value in extras.items() if rng.random() < 0.2}


def job(rng, tmp_path):
    """Return the two functions, their input and options, and the oracle's files."""
    form, kinds = rng.choice(["text", "records", "texts"]), ["line", "paragraph"]
    files = [[rng.choice([None, "", *[text(rng, 12)] * 5]) for _ in range(rng.randrange(8))]]
    if form == "texts":
        options = {"document": rng.choice([*kinds, "record"])}
        return (
            fastwc.count_texts,
            fastwc.matrix_texts,
            files[0],
            options,
            [expected.of_texts(files[0])],
        )
    options, paths, known = {"document": rng.choice([*kinds, "file"])}, [], []
    for number in range(rng.randint(1, 3)):
        paths.append(tmp_path / f"{number}.txt")
        if form == "text":
            paths[-1].write_bytes(data := text(rng, 60).encode())
            known.append(expected.of_text(data))
        else:
            texts = ["elm", *files[0][number:]]
            paths[-1].write_text("".join(json.dumps({"t": each}) + "\n" for each in texts))
            known.append(expected.of_texts(texts))
            options |= {"column": "t", "document": rng.choice([*kinds, "file", "record"])}
    return fastwc.count, fastwc.matrix, paths, options, known


@pytest.mark.parametrize("seed", range(3))
def test_counts_frequencies_and_matrices_equal_the_oracles(seed, tmp_path):
    rng = random.Random(seed)
    for _ in range(10):
        count, matrix, inputs, options, files = job(rng, tmp_path)
        options |= rule(rng)
        known = {name: value for name, value in options.items() if name != "column"}
        options |= {"kernel": rng.choice(KERNELS), "chunk_size": rng.choice([None, None, 40, 150])}
        bags = expected.bags(files, **known)
        for doc_freq in (False, True):
            counts = count(inputs, doc_freq=doc_freq, **options)
            assert counts.most_common() == expected.counts(files, doc_freq=doc_freq, **known), (
                options
            )
            assert counts.stats()["documents"] == len(bags), options
        rows, tokens, documents = matrix(inputs, **options)
        assert tokens == sorted({token for bag in bags for token in bag}, key=oracle.to_bytes)
        assert rows.toarray().tolist() == [[bag[token] for token in tokens] for bag in bags], (
            options
        )
        assert len(documents) == len(bags)


@pytest.mark.parametrize("seed", range(2))
def test_ranges_scopes_transforms_and_lists_need_no_documents(seed, tmp_path):
    rng, path = random.Random(seed), tmp_path / "a.txt"
    for _ in range(15):
        path.write_bytes(data := text(rng, 80).encode())
        options = rule(rng)
        ranked = expected.counts([expected.of_text(data)], "file", **options)
        options |= {"kernel": rng.choice(KERNELS), "chunk_size": rng.choice([None, 60, 250])}
        assert fastwc.count(path, **options).most_common() == ranked, options
        assert fastwc.top(path, 2, **options) == ranked[:2], options
        listed = [pair for pair in ranked if pair[0] == pair[0].strip() and rng.random() < 0.5]
        counts = fastwc.count(path, only=[*dict(listed), "absent"], **options)
        assert counts.most_common() == listed, options
        assert counts.stats()["tokens"] == sum(count for _, count in ranked), options


@pytest.mark.parametrize("document", ["line", "paragraph", "file"])
def test_every_chunk_size_gives_the_same_frequencies(document, tmp_path):
    data = b"a b\nA b a\n\n \r\ncc a\nb\r\n\na b"
    (path := tmp_path / "a.txt").write_bytes(data)
    options = {"lower": True, "ngram": (1, 2), "ngram_within": "document", "doc_freq": True}
    ranked = expected.counts([expected.of_text(data)], document, **options)
    for size in range(1, len(data) + 1):
        counts = fastwc.count(path, document=document, chunk_size=size, **options)
        assert counts.most_common() == ranked, size


@pytest.mark.parametrize("kernel", ["auto", "python"])
def test_a_summary_counts_the_documents_of_each_group(kernel):
    rng = random.Random(0)
    records = [{"g": rng.choice("ab"), "t": text(rng, 20)} for _ in range(30)]
    options = {"tokens": "words", "ngram": (1, 2), "ngram_within": "clause", "transform": chop}
    rows = [
        (group, *pair)
        for group in "ab"
        for texts in [[record["t"] for record in records if record["g"] == group]]
        for pair in expected.counts([expected.of_texts(texts)], "record", True, **options)
    ]
    options |= {"column": "t", "by": "g", "doc_freq": True, "kernel": kernel}
    assert fastwc.count_texts(map(json.dumps, records), **options) == rows
    listed = [row for row in rows if row[1] in ("elm", "o")]
    assert fastwc.count_texts(map(json.dumps, records), only=["elm", "o"], **options) == listed


def test_documents_that_outgrow_a_tasks_memory_are_exact_in_a_pool(tmp_path):
    rng = random.Random(0)
    bags = [
        Counter(f"w{rng.randrange(400_000)}" for _ in range(n)) for n in (9, 150_000, 9, 90_000)
    ]
    (path := tmp_path / "a.txt").write_text("\n".join(" ".join(bag.elements()) for bag in bags))
    how = {"document": "line", "workers": 2, "memory": "140MB"}
    frequencies = Counter(token for bag in bags for token in bag)
    assert fastwc.count(path, doc_freq=True, **how).to_counter() == frequencies
    counts, tokens, _ = fastwc.matrix(path, min_df=2, **how)
    assert tokens == sorted(token for token, n in frequencies.items() if n >= 2)
    assert counts.toarray().tolist() == [[bag[token] for token in tokens] for bag in bags]
