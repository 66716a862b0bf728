"""`--tokenizer` gives the tokens that the `tokenizers` package gives for each whole document."""

import json
from collections import Counter
from functools import cache

import pytest
from huggingface_hub import hf_hub_download
from pretokens import CODE, PROSE, SCRIPTS, random_text
from routes import both_paths, every_kernel, on_routes
from servers import need
from tokenizers import Tokenizer

import fastwc
from fastwc.errors import InputError, MergeError, UsageError
from fastwc.tokens.models.tokenizer import load

MODELS = ["openai-community/gpt2", "google-bert/bert-base-uncased", "google-t5/t5-small"]
ADDED = "a<|endoftext|> b <|endoftext|>\n[SEP] c</s> <extra_id_0>d \u0600 x \u00a8 y\u200b z ▁ w"
TEXTS = [PROSE, CODE, "", SCRIPTS, ADDED, " ", *map(random_text, range(40))]


@cache
def downloaded(name):
    try:
        return hf_hub_download(name, "tokenizer.json")
    except OSError:
        return None


@pytest.fixture(params=MODELS)
def model(request):
    need(downloaded(request.param), f"{request.param}, which needs a network,")
    return request.param


@pytest.fixture(scope="module")
def own(tmp_path_factory):
    """The content of a small tokenizer.json, which needs no network."""
    (path := tmp_path_factory.mktemp("own") / "text").write_bytes("".join(TEXTS).encode())
    return fastwc.bpe(path, 900, tokens="cl100k", special="<s>").to_str()


@cache
def encoder(path):
    return Tokenizer.from_file(path).compile()


def tokens_of(path, text):
    return encoder(path).tokenize(text, add_special_tokens=False, truncation=None, padding=None)


def counts_of(path, texts):
    return Counter(token for text in texts for token in tokens_of(path, text))


def as_jsonl(texts):
    return "".join(json.dumps({"text": text, "id": n}) + "\n" for n, text in enumerate(texts))


@both_paths
def test_a_model_of_the_hub_gives_the_tokens_of_each_document(model, kernel, write):
    found = fastwc.count(write(as_jsonl(TEXTS), "t.jsonl"), tokenizer=model, kernel=kernel)
    assert dict(found) == counts_of(downloaded(model), TEXTS)


@pytest.mark.parametrize("route", [{"chunk_size": 300}, {"chunk_size": 9000, "workers": 2}])
def test_a_file_is_one_document_however_it_is_divided(model, route, write, count_small):
    text = "".join(TEXTS)
    found = count_small(write(text), tokenizer=downloaded(model), **route)
    assert dict(found) == counts_of(downloaded(model), [text])
    assert load(downloaded(model)).cuts_like


@every_kernel
def test_every_kernel_gives_the_same_tokens(kernel, own, write):
    found = fastwc.count_texts(TEXTS, tokenizer=(path := write(own)), kernel=kernel)
    assert dict(found) == counts_of(path, TEXTS)


def added(**flags):
    token = dict.fromkeys(["single_word", "lstrip", "rstrip", "normalized", "special"], False)
    return {"added_tokens": [token | {"id": 899, "content": "<s>"} | flags]}


BYTE_LEVEL = {"type": "ByteLevel", "add_prefix_space": False, "trim_offsets": True}
LLAMA = (
    r"(?i:'s|'t|'re|'ve|'m|'ll|'d)|[^\r\n\p{L}\p{N}]?\p{L}+|\p{N}{1,3}"
    r"| ?[^\s\p{L}\p{N}]+[\r\n]*|\s*[\r\n]+|\s+(?!\S)|\s+"
)


def split_by(pattern):
    split = {"type": "Split", "pattern": {"Regex": pattern}, "behavior": "Isolated"}
    steps = [split | {"invert": False}, BYTE_LEVEL | {"use_regex": False}]
    return {"pre_tokenizer": {"type": "Sequence", "pretokenizers": steps}}


DIVIDED = {"truncation", "gpt2", "llama", "qwen", "nfc", "lstrip, gpt2", "single word"}
VARIANTS = {
    "llama": split_by(LLAMA),
    "qwen": split_by(LLAMA.replace("{1,3}", "")),
    "pairs of words": split_by(r"\S+\s+\S+|."),
    "truncation": {"truncation": {"max_length": 4, "strategy": "LongestFirst", "stride": 0}},
    "gpt2": {"pre_tokenizer": BYTE_LEVEL},
    "prefix space": {"pre_tokenizer": BYTE_LEVEL | {"add_prefix_space": True}},
    "no pattern": {"pre_tokenizer": BYTE_LEVEL | {"use_regex": False}},
    "strip": {"normalizer": {"type": "Strip", "strip_left": True, "strip_right": True}},
    "nfc": {"normalizer": {"type": "NFC"}},
    "lstrip": added(lstrip=True),
    "lstrip, gpt2": added(lstrip=True) | {"pre_tokenizer": BYTE_LEVEL},
    "rstrip": added(rstrip=True),
    "single word": added(single_word=True),
    "added with a space": added(content="a b", id=900),
}


@pytest.mark.parametrize("variant", VARIANTS)
def test_no_tokenizer_is_divided_where_that_would_change_its_tokens(variant, own, write):
    path = write(json.dumps(json.loads(own) | VARIANTS[variant]))
    text = "".join(TEXTS[:20]) + "a b x\n<s> \n <s>\ty"
    found = fastwc.count(write(text), tokenizer=path, chunk_size=1500)
    assert dict(found) == counts_of(path, [text])
    assert bool(load(path).cuts_like) == (variant in DIVIDED)


@both_paths
@on_routes("direct", "inline")
def test_tokens_serve_groups_documents_and_ngrams(kernel, route, own, write):
    texts, path = TEXTS[:6], write(own)
    records = write(as_jsonl(texts), "t.jsonl")
    options = {"tokenizer": path, "kernel": kernel, **route}
    each = [tokens_of(path, text) for text in texts]
    by_id = Counter((str(n), token) for n, tokens in enumerate(each) for token in tokens)
    assert {(n, t): c for n, t, c in fastwc.count(records, by="id", **options)} == by_id
    lengths = [(str(n), 1, len(tokens), len(set(tokens))) for n, tokens in enumerate(each)]
    assert list(fastwc.stats(records, by="id", **options)) == lengths
    held = Counter(token for tokens in each for token in set(tokens))
    assert dict(fastwc.count(records, doc_freq=True, **options)) == held
    triples = Counter(" ".join(ts[n : n + 3]) for ts in each for n in range(len(ts) - 2))
    assert dict(fastwc.count(records, ngram=3, **options)) == triples
    whole = tokens_of(path, CODE)
    pairs = Counter(" ".join(whole[n : n + 2]) for n in range(len(whole) - 1))
    assert dict(fastwc.count(write(CODE), ngram=2, **options)) == pairs
    kept = Counter(t for tokens in each for t in tokens if len(t) > 1 and t != "ĊĊ")
    assert dict(fastwc.count(records, min_length=2, stop_words=["ĊĊ"], **options)) == kept


def test_saved_counts_know_their_tokenizer_by_its_content(own, write, tmp_path):
    path, saved = write(own, "model/tokenizer.json"), tmp_path / "saved.arrow"
    fastwc.count(write(PROSE), tokenizer=path).save(saved)
    total = fastwc.count([saved, write(CODE)], tokenizer=path.parent)
    assert dict(total) == counts_of(path, [PROSE, CODE])
    with pytest.raises(UsageError, match="give tokenizer= again"):
        fastwc.count([saved, write(CODE)])
    other = fastwc.count(write(CODE), tokenizer=fastwc.bpe(write(CODE), 260))
    with pytest.raises(MergeError, match="differ in tokenizer="):
        total + other


@pytest.mark.parametrize(
    "content", ["", "a\tb\n", "{", '{"a": 1}', '{"model": {"type": "No"}}', b"{\xff", "[]"]
)
def test_a_file_that_is_no_tokenizer_gets_one_line(content, run, write):
    write(content, "t.json")
    said = run("count", "--tokenizer", "t.json", stdin="a").failure()
    assert said.startswith("t.json: is no tokenizer.json: ")


def test_a_document_that_is_too_long_to_encode_whole_is_refused_with_the_cure(own, write):
    path = write(json.dumps(json.loads(own) | VARIANTS["no pattern"]))
    text = write((b"a" * 63 + b"\n") * ((1 << 20) + 100))
    with pytest.raises(InputError, match=r'longer than the limit .* give document="line"'):
        fastwc.count(text, tokenizer=path)
    assert fastwc.count(text, tokenizer=path, document="line").total() % ((1 << 20) + 100) == 0


def test_random_tokens_are_refused(own, write):
    content = json.loads(own)
    content["model"]["vocab"]["dropout"] = 900
    assert fastwc.count_texts(["a"], tokenizer=write(json.dumps(content))) == {"a": 1}
    content["model"]["dropout"] = 0.1
    with pytest.raises(fastwc.FastwcError, match="dropout"):
        fastwc.count_texts(["a"], tokenizer=write(json.dumps(content)))


def test_a_name_that_the_hub_does_not_give_gets_one_line(run, monkeypatch):
    monkeypatch.setenv("HF_HUB_OFFLINE", "1")
    said = run("count", "--tokenizer", "no/model").failure()
    assert said.startswith("no/model: no such file, and the Hugging Face Hub gave no tokenizer")


def test_a_missing_file_and_a_conflict_get_one_line(run):
    assert run("count", "--tokenizer", "t.json").failure() == "t.json: No such file or directory"
    said = run("count", "--tokenizer", "t.json", "--lower").failure(2)
    assert said.startswith("--lower and --tokenizer conflict")
    said = run("count", "--tokenizer", "t.json", "--tokens", "gpt2").failure(2)
    assert said.startswith("--tokens and --tokenizer conflict")
