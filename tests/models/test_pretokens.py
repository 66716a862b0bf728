"""`--tokens gpt2`, `cl100k` and `o200k` are `regex.findall` over each whole document."""

import gzip
import json
import pickle
import sys
from collections import Counter

import pyarrow as pa
import pytest
from pretokens import CODE, PROSE, PUBLISHED, SCRIPTS, count_pretokens, pretokens, random_text
from pyarrow import parquet
from routes import both_paths, every_kernel, ignoring_warnings, on_routes

import fastwc
from fastwc import flow
from fastwc.errors import InputError, MergeError, UsageError

every_pattern = pytest.mark.parametrize("pattern", PUBLISHED)
TEXTS = [PROSE, CODE, "", SCRIPTS, "no line end", " ", "\n", "a.\n"]


def as_jsonl(texts):
    return "".join(json.dumps({"text": text, "n": n % 2}) + "\n" for n, text in enumerate(texts))


def test_a_pretoken_keeps_its_spaces_and_line_ends(run):
    printed = run("count", "--tokens", "gpt2", stdin="to be, to be\n\n\\").output()
    assert printed == b"2\t\\n\n2\t be\n1\t to\n1\t,\n1\t\\\\\n1\tto\n"


@every_pattern
@every_kernel
def test_each_text_is_cut_as_the_published_pattern_cuts_it(pattern, kernel):
    texts = [*TEXTS, *map(random_text, range(600))]
    found = fastwc.count_texts(texts, tokens=pattern, kernel=kernel)
    assert dict(found) == count_pretokens(pattern, texts)


@every_pattern
def test_characters_of_all_planes_have_the_class_that_regex_gives_them(pattern):
    codes = [*range(0x3100), *range(0xE000, 0x20000, 7), *range(0x20000, sys.maxunicode, 997)]
    text = "".join(f"a{c}A{c}1{c}.{c} " for c in map(chr, codes))
    assert dict(fastwc.count_texts([text], tokens=pattern)) == count_pretokens(pattern, [text])


@every_pattern
@both_paths
def test_no_chunk_size_changes_the_pretokens_of_a_file(pattern, kernel, write, count_small):
    text = PROSE + CODE + SCRIPTS + random_text(1, 60)
    plain, packed = write(text), write(gzip.compress(text.encode()), "text.gz")
    for size in (1, 2, 3, 7, 64):
        for path in (plain, packed) if size in (1, 7) else (plain,):
            found = count_small(path, tokens=pattern, kernel=kernel, chunk_size=size)
            assert dict(found) == count_pretokens(pattern, [text]), size
            assert found.stats()["lines"] == len(text.encode().splitlines())


@every_pattern
@pytest.mark.parametrize("options", [{}, {"workers": 2, "chunk_size": 1_200_000}])
@pytest.mark.sweep
def test_a_file_of_many_blocks_is_one_document(pattern, options, write):
    text = "".join(random_text(seed, 500) for seed in range(100)) * 30 + " \n "
    found = fastwc.count(write(text), tokens=pattern, **options)
    assert dict(found) == count_pretokens(pattern, [text])


@every_pattern
@both_paths
@on_routes("direct", "inline", "pool")
def test_each_record_and_each_file_is_a_document(pattern, kernel, route, write, tmp_path):
    parquet.write_table(pa.table({"text": [*TEXTS, None]}), tmp_path / "texts.parquet")
    for number, text in enumerate(TEXTS * 5):
        write(text, f"folder/{number}.txt")
    inputs = {write(as_jsonl(TEXTS), "texts.jsonl"): 1, tmp_path / "texts.parquet": 1}
    for path, times in (inputs | ({} if route else {tmp_path / "folder": 5})).items():
        found = fastwc.count(path, tokens=pattern, kernel=kernel, **route)
        assert dict(found) == count_pretokens(pattern, TEXTS * times), path


@every_pattern
@pytest.mark.sweep
def test_a_record_of_many_blocks_is_one_document(pattern, write):
    texts = ["first ", random_text(3, 2000) * 900 + "x", "\nlast"]
    found = fastwc.count(write(as_jsonl(texts), "long.jsonl"), tokens=pattern)
    assert dict(found) == count_pretokens(pattern, texts)


@both_paths
@pytest.mark.parametrize("pack", [bytes, gzip.compress])
@pytest.mark.parametrize("start", ["\ufeff", "\0\0"])
def test_escapes_and_marks_stay(kernel, pack, start, write):
    text = start + "\x1b[1mbold\x1b[0m\n\ufeffmark\n\0padded"
    for route in ({}, {"chunk_size": 5}):
        found = fastwc.count(write(pack(text.encode())), tokens="gpt2", kernel=kernel, **route)
        assert dict(found) == count_pretokens("gpt2", [text])
    records = write(pack(("\ufeff" + as_jsonl([text])).encode()), "marked.jsonl")
    assert dict(fastwc.count(records, tokens="gpt2", kernel=kernel)) == dict(found)


@every_pattern
@both_paths
def test_stray_bytes_are_refused_unless_bytes_are_asked_for(pattern, kernel, write):
    data = b"caf\xe9 \xff\xc3 a\xe2\x82 \xed\xa0\x80x \xf4\x90\x80\x80\xc0\x80"
    data += b" \xf8\x88\x80\x80\xf0\x9f"
    with pytest.raises(InputError, match=f'line 1: is not UTF-8, and tokens="{pattern}"'):
        fastwc.count(write(data), tokens=pattern, kernel=kernel)
    found = fastwc.count(write(data), tokens=pattern, kernel=kernel, encoding="utf-8")
    assert dict(found) == count_pretokens(pattern, [data.decode(errors="surrogateescape")])


@every_pattern
@both_paths
@on_routes("direct", "inline")
def test_nothing_joins_across_a_special_token(pattern, kernel, route, write):
    specials = ["<s>", "<s>a", "s'", "山"]
    texts = ["a  <s><s>ab\n<s>", *(random_text(seed, 80) for seed in range(1, 12, 2))]
    options = {"tokens": pattern, "special": specials, "kernel": kernel, **route}
    assert dict(fastwc.count_texts(texts, **options)) == count_pretokens(pattern, texts, specials)
    whole = "".join(texts)
    assert dict(fastwc.count(write(whole), **options)) == count_pretokens(
        pattern, [whole], specials
    )


@both_paths
@on_routes("direct", "inline")
def test_a_line_as_a_document_has_no_line_end(kernel, route, write):
    options = {"tokens": "cl100k", "document": "line", "kernel": kernel, **route}
    lines = [line.decode() for line in (PROSE + CODE).encode().splitlines()]
    assert dict(fastwc.count(write(PROSE + CODE), **options)) == count_pretokens("cl100k", lines)
    picked = count_pretokens("cl100k", [line for line in lines if "i" in line])
    assert dict(fastwc.count(write(PROSE + CODE), grep="i", **options)) == picked


def test_the_lines_of_a_flow_are_documents_only_if_the_user_says_so():
    items = flow.items(["a b\n", "", "c."], partitions=2)
    with pytest.raises(UsageError, match='give document="line"'):
        items.count_tokens(tokens="gpt2", workers=0)
    found = items.count_tokens(tokens="gpt2", document="line", workers=0)
    assert found == {"a": 1, " b": 1, "c": 1, ".": 1}


@both_paths
@on_routes("direct", "inline")
def test_pretokens_serve_summaries_documents_and_matrices(kernel, route, write):
    path, options = (
        write(as_jsonl(TEXTS), "t.jsonl"),
        {"tokens": "o200k", "kernel": kernel, **route},
    )
    each = [Counter(pretokens("o200k", text)) for text in TEXTS]
    by_n = {(str(n), t): c for n in (0, 1) for t, c in sum(each[n::2], Counter()).items()}
    assert {(n, t): c for n, t, c in fastwc.count(path, by="n", **options)} == by_n
    for files, texts in ((path, TEXTS), (write(CODE), [CODE])):
        by_file = {t: c for _, t, c in fastwc.count(files, by_file=True, **options)}
        assert by_file == count_pretokens("o200k", texts)
    held = Counter(token for counts in each for token in counts)
    assert dict(fastwc.count(path, doc_freq=True, **options)) == held
    matrix = fastwc.matrix(path, **options)
    rows = [zip(matrix.tokens, row, strict=True) for row in matrix.counts.toarray()]
    assert [{token: n for token, n in row if n} for row in rows] == each


@both_paths
def test_the_later_steps_apply_to_each_pretoken(kernel):
    tokens = [token for text in TEXTS for token in pretokens("cl100k", text)]

    def counted(**options):
        return dict(fastwc.count_texts(TEXTS, tokens="cl100k", kernel=kernel, **options))

    assert counted(lower=True) == Counter(map(str.lower, tokens))
    assert counted(min_length=3) == Counter(token for token in tokens if len(token) >= 3)
    assert counted(transform=str.strip) == Counter(filter(None, map(str.strip, tokens)))
    assert counted(replace=(r"^\s", "_")) == Counter(
        "_" + token[1:] if token[0].isspace() else token for token in tokens
    )
    assert counted(only=[" end", ".\n"]) == {" end": 2, ".\n": 1}


def test_saved_pretokens_add_up_and_keep_their_rule(write, tmp_path):
    saved, options = tmp_path / "saved.arrow", {"tokens": "gpt2", "special": ["<b>", "<a>"]}
    fastwc.count(write(PROSE + "<a>"), **options).save(saved)
    expected = count_pretokens("gpt2", [PROSE + "<a>", "<b>" + CODE], ["<a>", "<b>"])
    total = fastwc.count([saved, write("<b>" + CODE)])
    assert dict(total) == dict(pickle.loads(pickle.dumps(total))) == expected
    with pytest.raises(MergeError, match="differ in special="):
        total + fastwc.count(write(CODE), tokens="gpt2")
    with pytest.raises(UsageError, match="another token rule: tokens="):
        fastwc.count(saved, **options | {"tokens": "o200k"})


@ignoring_warnings
def test_pretokens_that_spill_are_all_counted(write, told):
    words = [f" {n:020d}" for n in range(900_000)]
    found = fastwc.count(write("".join(words)), tokens="gpt2", memory="50MB", workers=1)
    assert "spills" in told()
    assert list(found) == words and found.total() == len(words)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("--special <s>", "--special needs --tokens gpt2"),
        ("--tokens gpt2 --special=", "--special must be text without white space"),
        ("--tokens gpt2 --ngram 2", "--ngram and --tokens gpt2 conflict"),
        ("--tokens gpt2 --stop-words english", "--stop-words and --tokens gpt2 conflict"),
        ("--tokens gpt2 --document paragraph", "--document paragraph and --tokens gpt2 conflict"),
        ("--tokens gpt2 --strip-ansi", "--strip-ansi conflicts"),
        ("--tokens gpt2 --grep a", "--grep picks lines"),
        ("--tokens gpt2 --only list.txt", "list.txt: a list has no room for the spaces"),
    ],
)
def test_an_option_that_cannot_apply_is_refused_by_name(arguments, message, run, write):
    write("a\n", "list.txt")
    assert run("count", *arguments.split(), stdin="a b\n").failure(2).startswith(message)
