"""`bpe` against the textbook's loop, and its file against the `tokenizers` package."""

import json
import random
import re
from collections import Counter
from itertools import pairwise

import pytest
from pretokens import CODE, PROSE, PUBLISHED, SCRIPTS, count_pretokens, pretokens, random_text
from routes import both_paths, ignoring_warnings, on_routes
from tokenizers import Tokenizer

import fastwc
from fastwc.errors import InputError, UsageError

pytestmark = ignoring_warnings
every_pattern = pytest.mark.parametrize("pattern", PUBLISHED)
TEXT = PROSE * 3 + CODE * 2 + SCRIPTS + random_text(5, 400)


def merged(word, pair, token):
    out = []
    for symbol in word:
        if out and (out[-1], symbol) == pair:
            out[-1] = token
        else:
            out.append(symbol)
    return out


def textbook(counts, most):
    """Count every pair afresh for each merge. Return the merges as pairs of ids."""
    words, merges = [(list(word.encode()), count) for word, count in counts.items()], []
    while len(merges) < most:
        pairs = Counter()
        for word, count in words:
            for pair in pairwise(word):
                pairs[pair] += count
        if not pairs:
            break
        merges.append(min(pairs, key=lambda pair: (-pairs[pair], pair)))
        words = [(merged(word, merges[-1], 255 + len(merges)), count) for word, count in words]
    return merges


def ids_of(vocabulary):
    return [tuple(map(vocabulary.tokens.index, pair)) for pair in vocabulary.merges]


def test_the_commonest_pair_goes_first_and_ties_go_to_the_lowest_ids(write):
    vocabulary = fastwc.bpe(write("ba ba ab ab<s>"), 260, special="<s>")
    assert vocabulary.merges == [("Ġ", "a"), ("b", "a"), ("Ġa", "b")]
    assert vocabulary.tokens[97] == "a" and vocabulary.tokens[256:] == ["Ġa", "ba", "Ġab", "<s>"]
    assert vocabulary.to_arrow().to_pylist()[256] == {"id": 256, "token": "Ġa", "count": 2}
    assert vocabulary.to_pandas()["count"].sum() == 6


@every_pattern
@both_paths
def test_the_merges_are_those_of_the_textbook(pattern, kernel, write):
    vocabulary = fastwc.bpe(write(TEXT), 556, tokens=pattern, kernel=kernel)
    assert ids_of(vocabulary) == textbook(count_pretokens(pattern, [TEXT]), 300)


@both_paths
@pytest.mark.parametrize("seed", range(12))
def test_runs_of_one_token_are_merged_from_the_left(seed, kernel, write):
    text = random_text(seed, 300, pieces=["a", "a", "aaa", "b", "ab", "abab", " "])
    vocabulary = fastwc.bpe(write(text), 1000, kernel=kernel)
    assert ids_of(vocabulary) == textbook(count_pretokens("gpt2", [text]), 744)


@on_routes("inline-reducers", "pool")
def test_the_file_is_the_same_on_any_workers_and_from_saved_counts(route, write, tmp_path):
    options, saved = {"tokens": "cl100k", "special": ["<a>", "<s>"]}, tmp_path / "counts.arrow"
    expected = fastwc.bpe(write(TEXT), 400, **options).to_str()
    assert fastwc.bpe(write(TEXT), 400, **options, **route).to_str() == expected
    fastwc.count(write(TEXT), **options).save(saved)
    assert fastwc.bpe(saved, 400).to_str() == expected


def test_min_count_leaves_out_rare_pretokens_and_specials_are_not_merged(write):
    text = TEXT + "<special>" * 50
    counts = count_pretokens("gpt2", [text], ["<special>"])
    kept = {word: count for word, count in counts.items() if count >= 3 and word != "<special>"}
    vocabulary = fastwc.bpe(write(text), 357, min_count=3, special="<special>")
    assert ids_of(vocabulary) == textbook(kept, 100)


def test_counts_beyond_32_bits_are_not_cut_short(write):
    counts = fastwc.count(write("ab"), tokens="gpt2")
    for _ in range(32):
        counts += counts
    (counts + fastwc.count(write("cd"), tokens="gpt2")).save(saved := write("", "counts.arrow"))
    assert fastwc.bpe(saved, 258).to_arrow()["count"].to_pylist()[256:] == [1 << 32, 1]


@every_pattern
def test_tokenizers_loads_the_file_and_gives_any_text_back(pattern, run, write, tmp_path):
    arguments = ["--tokens", pattern, "--vocab-size", 500, "--special", "<s>", "--special", "<|e|>"]
    for _ in range(2):  # It may replace its own file.
        run("bpe", write(TEXT), *arguments, "-o", "tokenizer.json").output()
    tokenizer = Tokenizer.from_file(tmp_path / "tokenizer.json").compile()
    assert tokenizer.get_vocab_size() == 500
    assert tokenizer.encode("<s><|e|>").ids == [498, 499]
    for text in [
        PROSE,
        CODE,
        SCRIPTS,
        "".join(map(chr, range(0x800))),
        *map(random_text, range(50)),
    ]:
        ids = tokenizer.encode(text).ids
        assert tokenizer.decode(ids, skip_special_tokens=False) == text


@every_pattern
def test_the_file_cuts_text_as_the_training_did(pattern, write):
    """With every merge made, each pre-token is one token."""
    texts = [PROSE, CODE, SCRIPTS]
    vocabulary = fastwc.bpe([*map(write, texts)], 5000, tokens=pattern)
    tokenizer = Tokenizer.from_str(vocabulary.to_str()).compile()
    for text in texts:
        assert [tokenizer.decode([n]) for n in tokenizer.encode(text).ids] == pretokens(
            pattern, text
        )


def test_a_text_with_too_few_pairs_gives_a_smaller_vocabulary(run):
    status, printed, said = run("bpe", "--vocab-size", 300, stdin="abc")
    assert (status, len(json.loads(printed)["model"]["vocab"])) == (0, 258)
    assert "no pair was left to merge, so the vocabulary has only 258 tokens" in said


def test_merges_that_would_not_fit_are_refused_with_a_min_count_that_does(write):
    draw = random.Random(1)
    rare = ["".join(draw.choices("abcdefgh", k=200)) for _ in range(6000)]
    path, options = write(" ".join(rare + rare[:20] * 2)), {"memory": "100MB", "workers": 1}
    with pytest.raises(InputError, match=r"merging 6,00\d pre-tokens .* min_count=2") as error:
        fastwc.bpe(path, 300, **options)
    assert len(fastwc.bpe(path, 300, min_count=2, **options)) == 300
    enough = re.search('memory="(.*?)"', str(error.value))[1]
    assert len(fastwc.bpe(path, 300, **options | {"memory": enough})) == 300


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("a.txt", "bpe needs --vocab-size"),
        ("a.txt --vocab-size 255", "--vocab-size must be at least 256, for the 256 bytes"),
        ("a.txt --vocab-size 256 --special <s>", "--vocab-size must be at least 257"),
        ("a.txt --vocab-size 300 --tokens words", "bpe needs --tokens gpt2"),
        ("words.arrow --vocab-size 300", "words.arrow: holds other counts than plain pre-tokens"),
        ("gpt2.arrow --vocab-size 300 --tokens o200k", "gpt2.arrow: was counted with --tokens g"),
        ("a.txt --vocab-size 258 --special Ġa", "--special 'Ġa' is also how a token of bytes"),
        ("a.txt --vocab-size 257 -o a.parquet", "a.parquet: a tokenizer is JSON"),
        ("a.txt --vocab-size 257 -o mine.json", "mine.json: is not fastwc's output"),
    ],
)
def test_bad_input_gets_one_line(arguments, message, run, write, tmp_path):
    write('{"version": "1.0"}', "mine.json")
    for cut in ("words", "gpt2"):
        fastwc.count(write("a a a", "a.txt"), tokens=cut).save(tmp_path / f"{cut}.arrow")
    assert run("bpe", *arguments.split()).failure(2).startswith(message)


def test_steps_that_change_tokens_are_no_options(write):
    with pytest.raises(UsageError, match="unknown option 'lower'"):
        fastwc.bpe(write("a"), 300, lower=True)
