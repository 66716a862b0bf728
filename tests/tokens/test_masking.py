import json
from collections import Counter
from random import Random

import oracle
import pytest
from routes import KERNELS, both_paths, every_kernel, on_routes
from tight import PLACES

import fastwc
from _fastwc.cut.masking import Masker
from _fastwc.cut.scan import Kernel

PARTS = [*"aZé€/=,;()[]\"'??.-:_ 0179\t\xa0\u2003\udcc2\udca0", "v2", "?q=", "10.0.0.7", "x" * 70]


def lines_of(seed, count=300):
    random = Random(seed)
    return ["".join(random.choices(PARTS, k=random.randint(1, 24))) for _ in range(count)]


@both_paths
@pytest.mark.parametrize(
    ("line", "masked"),
    [
        ("Failed for ada from 10.0.0.7 port 22 ssh2", "Failed for ada from * port * ssh2"),
        ("sshd[811]: (uid=0), a1;b22 '3' \"4\"", "sshd[*]: (uid=*), a1;* '*' \"*\""),
        ("/api/v2/items/81f3/v10/2v", "/api/v2/items/*/*/*"),
        ('"GET /find?q=o\'brien&n=(2) HTTP/1.1"', '"GET /find HTTP/*"'),
        ("index.php?page=2 /a?b", "index.php /a"),
        (
            "(see https://example.org/a?b=1), url='/c?d',e",
            "(see https://example.org/a), url='/c',e",
        ),
        ("why? and/or? what?no id=?", "why? and/or? what?no id=?"),
        ("größe2 €5 a\xa05\u3000b", "größe2 * a\xa0*\u3000b"),
    ],
)
def test_what_a_mask_hides(kernel, line, masked):
    assert fastwc.count_texts([line], tokens="lines", mask=True, kernel=kernel) == {masked: 1}


@both_paths
def test_a_mask_follows_replacements_and_precedes_folding_and_dropping(kernel):
    options = {"replace": ("^40(.)$", "four"), "lower": True, "stop_words": ["*"], "kernel": kernel}
    counts = fastwc.count_texts(["404 500 V2 ?a=1"], mask=True, **options)
    assert counts == {"four": 1, "v2": 1}


@every_kernel
@pytest.mark.parametrize(
    "options",
    [
        {},
        {"tokens": "lines"},
        {"tokens": "words", "lower": True},
        {"tokens": "graphemes"},
        {"field": "2-", "fold": True},
        {"pattern": "[^,]+"},
        {"replace": [("Z", "9")]},
        {"replace": [("Z", "\n1")], "tokens": "lines"},
    ],
    ids=str,
)
def test_masks_equal_the_oracle(write, kernel, options):
    data = oracle.to_bytes("\n".join(lines_of(1)))
    tokens = (
        oracle.line_tokens(line, mask=True, **options) for line in oracle.to_text(data).split("\n")
    )
    expected = Counter(token for found in tokens for token in found if token is not None)
    run = {"kernel": kernel, "encoding": "utf-8"}
    assert fastwc.count(write(data), mask=True, **options, **run) == expected


@every_kernel
def test_a_line_with_thousands_of_numbers(kernel):
    counts = fastwc.count_texts(["1.22.3 a4 " * 3000], tokens="lines", mask=True, kernel=kernel)
    assert counts == {"* a4 " * 3000: 1}


@both_paths
@on_routes("direct", "pool-reducers")
def test_values_ngrams_and_summaries_are_masked(write, kernel, route):
    rows = [("/a/1?x=2", "get 1 ok"), ("/a/22", "get 22 ok"), ("7\n8", "put")] * 3
    path = write("".join(json.dumps({"path": p, "msg": m, "n": 2}) + "\n" for p, m in rows))
    run = {"mask": True, "kernel": kernel, **route}
    assert fastwc.count(path, field="path", **run) == {"/a/*": 6, "*\n*": 3}
    assert fastwc.count(path, field="path", sum="n", **run) == [("/a/*", 6, 12), ("*\n*", 3, 6)]
    assert fastwc.count(path, column="msg", ngram=2, **run) == {"get *": 6, "* ok": 6}
    assert fastwc.top(path, 1, column="msg", by="n", **run) == [("2", "*", 6)]
    assert fastwc.count(path, column="msg", doc_freq=True, **run)["*"] == 6


def test_saved_counts_remember_the_mask(write, tmp_path):
    saved, text = tmp_path / "masked.arrow", write("port 22\n")
    fastwc.count(text, mask=True).save(saved)
    assert fastwc.count([saved, text]) == {"port": 2, "*": 2}
    with pytest.raises(fastwc.FastwcError, match="mask"):
        fastwc.load(saved) + fastwc.count(text)


@pytest.mark.parametrize("place", PLACES)
def test_the_native_mask_reads_nothing_beyond_its_text(place):
    masker = Masker(Kernel(KERNELS[0]))
    for data in map(oracle.to_bytes, ["", *lines_of(2, 2000)]):
        assert masker.mask(place(data)) == oracle.to_bytes(oracle.masked(oracle.to_text(data)))
