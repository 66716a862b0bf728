"""The tokenizer.json of a byte-level BPE, in the form that every release of `tokenizers` reads."""

from __future__ import annotations

import json
from collections.abc import Iterable, Sequence
from itertools import count
from typing import Any

from fastwc.tokens.models.pretokens import PATTERNS

START = '{"version": "1.0", "truncation": null, "padding": null, "added_tokens": ['


def spellings(merges: Iterable[Sequence[int]]) -> list[str]:
    """Spell each token as GPT-2 does: a byte that is not printable is a letter from U+0100 on.

    >>> spellings([(32, 97)])[256]
    'Ġa'
    """
    spare, characters = map(chr, count(0x100)), map(chr, range(256))
    tokens = [own if own.isprintable() and own != " " else next(spare) for own in characters]
    for left, right, *_ in merges:
        tokens.append(tokens[left] + tokens[right])
    return tokens


def tokenizer_json(pattern: str, merges: Sequence[Sequence[int]], specials: Sequence[str]) -> str:
    """The ids are those of the bytes, then of the merges, and then of the special tokens."""
    tokens = spellings(merges)
    flags = dict.fromkeys(("single_word", "lstrip", "rstrip", "normalized"), False)
    added = [
        {"id": number, "content": text, **flags, "special": True}
        for number, text in enumerate(specials, len(tokens))
    ]
    model = {
        "type": "BPE",
        "vocab": {token: number for number, token in enumerate([*tokens, *specials])},
        "merges": [[tokens[left], tokens[right]] for left, right, *_ in merges],
    }
    file = {
        "version": "1.0",
        "truncation": None,
        "padding": None,
        "added_tokens": added,
        "normalizer": None,
        "pre_tokenizer": _pre_tokenizer(pattern),
        "post_processor": None,
        "decoder": _byte_level(cuts=False),
        "model": model,
    }
    return json.dumps(file, ensure_ascii=False) + "\n"


def _pre_tokenizer(pattern: str) -> dict[str, Any]:
    if pattern == "gpt2":
        return _byte_level(cuts=True)
    regex = {"Regex": PATTERNS[pattern]}
    split = {"type": "Split", "pattern": regex, "behavior": "Isolated", "invert": False}
    return {"type": "Sequence", "pretokenizers": [split, _byte_level(cuts=False)]}


def _byte_level(cuts: bool) -> dict[str, Any]:
    return {"type": "ByteLevel", "add_prefix_space": False, "trim_offsets": True, "use_regex": cuts}
