"""`--tokenizer`: a tokenizer.json, which the `tokenizers` package runs."""

from __future__ import annotations

import hashlib
import json
import os
import re
from collections.abc import Callable, Iterator
from functools import lru_cache, partial
from typing import Any

from fastwc.base.tuples import NamedTuple
from fastwc.errors import (
    InputError,
    MissingExtraError,
    MissingInputError,
    UsageError,
    require,
    unreadable,
)
from fastwc.tokens.models.pretokens import PATTERNS
from fastwc.tokens.text import encode

_FILE = "tokenizer.json"
_MOST_BYTES = 1 << 28
_HUB_NAME = r"\w[\w.-]*(/\w[\w.-]*)?"
_OF_GPT4 = PATTERNS["cl100k"].replace(r"|\s+(?![\s\S])", "")  # Llama 3 has this one too.
# For each pattern of a `Split`, the pattern whose safe cuts it shares.
_CUT_LIKE = {
    **{pattern: name for name, pattern in PATTERNS.items()},
    _OF_GPT4: "cl100k",
    _OF_GPT4.replace("{1,3}", ""): "cl100k",  # of Qwen
}
# These keep white space as white space, and change nothing across it.
_LOCAL_NORMALIZERS = {"BertNormalizer", "Lowercase", "NFC", "NFD", "StripAccents"}
_LOCAL_NORMALIZERS |= {"NFKC", "NFKD", "Precompiled"}


class Encoding(NamedTuple):
    encode: Callable[[str], Any]  # Its result has `ids` and `ids_dlpack`.
    spell: Callable[[int], str]


class Tokenizer(str):
    """The digest of a file, which is all that a rule compares or saves, with the file's content.

    A rule from saved counts has a plain `str` instead.
    """

    content: bytes
    cuts_like: str  # the pattern whose safe cuts it shares; empty if it needs whole documents

    @property
    def encoding(self) -> Encoding:
        _, compiled = _compiled(self.content)
        return Encoding(partial(compiled.encode, add_special_tokens=False), compiled.id_to_token)

    def tokens_of(self, text: str) -> list[str]:
        """A stray byte is given to the tokenizer as U+FFFD."""
        encode_text, spell = self.encoding
        return [*map(spell, encode_text(encode(text).decode(errors="replace")).ids)]


def load(given: Any) -> Tokenizer:
    """Take a file, its folder, a name on the Hugging Face Hub, or an object with `to_str`."""
    _library()
    if hasattr(given, "to_str"):
        name, content = "the tokenizer", given.to_str().encode()
    elif isinstance(given, str | os.PathLike) and (name := os.fsdecode(given)):
        content = _read(_path_of(name))
    else:
        raise UsageError(f"`--tokenizer` must be the name of a file or a model, not {given!r}")
    try:
        _compiled(content)
    except ValueError as error:
        raise InputError(f"{name}: is no {_FILE}: {_first_line(error)}") from error
    # Parsing the file again would take as long as counting 30 MB.
    if re.search(rb'"dropout"\s*:\s*[0-9.]*[1-9]', content) and _has_dropout(content):
        raise InputError(f"{name}: has a dropout, so its tokens are random; set that to null")
    tokenizer = Tokenizer(f"sha256:{hashlib.sha256(content).hexdigest()[:32]}")
    tokenizer.content, tokenizer.cuts_like = content, _cuts_like(*_compiled(content))
    return tokenizer


def _path_of(name: str) -> str:
    path = os.path.expanduser(name)
    if os.path.isdir(path):
        return os.path.join(path, _FILE)
    if os.path.lexists(path) or name.endswith(".json") or not re.fullmatch(_HUB_NAME, name):
        return path
    from huggingface_hub import hf_hub_download

    try:
        return str(hf_hub_download(name, _FILE))
    except Exception as error:  # The types of error depend on the version of the Hub's HTTP client.
        raise MissingInputError(
            f"{name}: no such file, and the Hugging Face Hub gave no {_FILE} for that name: "
            f"{_first_line(error)}"
        ) from error


def _read(path: str) -> bytes:
    try:
        with open(path, "rb") as file:
            start = file.read(1 << 12)
            if not start.lstrip().startswith(b"{"):
                raise InputError(f"{path}: is no {_FILE}: it does not hold a JSON object")
            return start + file.read(_MOST_BYTES)
    except OSError as error:
        raise unreadable(path, error) from error


def _library() -> Any:
    tokenizers = require("tokenizers", "tokenizers")
    if not hasattr(tokenizers, "CompiledTokenizer"):
        raise MissingExtraError(
            f"`--tokenizer` needs tokenizers 1.0 or later, not {tokenizers.__version__}; "
            "run pip install 'tokenizers>=1'"
        )
    return tokenizers


@lru_cache(maxsize=1)
def _compiled(content: bytes) -> tuple[Any, Any]:
    tokenizer = _library().Tokenizer.from_str(content.decode())
    tokenizer.padding = tokenizer.truncation = None
    return tokenizer, tokenizer.compile()


def _has_dropout(content: bytes) -> bool:
    """A vocabulary may have the token `dropout` too."""
    return bool(json.loads(content)["model"].get("dropout"))


def _cuts_like(tokenizer: Any, compiled: Any) -> str:
    """Only steps that are known to keep each word to itself let a document be divided."""
    added = compiled.added_tokens.values()
    if any(token.rstrip or len(f".{token.content}.".split()) > 1 for token in added):
        return ""
    normalizers = {step["type"] for step in _steps(tokenizer.normalizer, "normalizers")}
    pieces = [*_steps(tokenizer.piece_normalizer)]
    splits = [s for s in _steps(tokenizer.pre_tokenizer, "pretokenizers") if s["type"] != "Digits"]
    match splits, pieces:
        case [{"type": "BertPreTokenizer" | "Whitespace" | "WhitespaceSplit"}], []:
            pass
        case [{"type": "Split", "behavior": "MergedWithNext", "invert": False} as split], [
            {"type": "Metaspace", "prepend": "always", "whitespace_match": "any_unicode"} as piece
        ] if split["pattern"] == {"String": piece["replacement"]}:
            pass
        case [{"type": "Split", "pattern": {"Regex": {"pattern": pattern}}} as split], []:
            is_plain = split.get("behavior", "Isolated") == "Isolated" and not split.get("invert")
            like = _CUT_LIKE.get(pattern, "") if is_plain and normalizers <= {"NFC"} else ""
            return like if like == "gpt2" or not any(token.lstrip for token in added) else ""
        case _:
            return ""
    return "gpt2" if normalizers <= _LOCAL_NORMALIZERS else ""


def _steps(component: Any, sequence: str = "") -> Iterator[dict[str, Any]]:
    """The library has already put the older forms of a file into its own."""
    if component is not None:
        step = json.loads(component.__getstate__())
        yield from step.get(sequence, [step])


def _first_line(error: Exception) -> str:
    return str(error).strip().partition("\n")[0][:200]
