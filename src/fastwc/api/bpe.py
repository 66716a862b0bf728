"""Training a byte-level BPE: count the pre-tokens, and then merge pairs within them."""

from __future__ import annotations

from bisect import bisect_right
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any, Literal, Unpack

from _fastwc.models.merges import most_bytes
from fastwc.api import evaluation
from fastwc.api.evaluation import SortedSources
from fastwc.base.checks import check_names, whole_number
from fastwc.counting.backend import backend_for
from fastwc.counting.ranked import Ranked
from fastwc.errors import InputError, UsageError, warn
from fastwc.inputs.discover.names import Inputs
from fastwc.inputs.selection import SelectOptions
from fastwc.options.request import Request, parse
from fastwc.results.vocabulary import Vocabulary
from fastwc.rows import Rows
from fastwc.runtime import budget
from fastwc.runtime.machine import Machine
from fastwc.runtime.settings import RunOptions, Settings
from fastwc.tokens.models.byte_level import spellings
from fastwc.tokens.models.options import specials
from fastwc.tokens.rule import PRETOKENS, Rule
from fastwc.tokens.text import encode

_BYTES = 256
_TOKEN_BYTES = 1000  # for each token of the result, as Python's objects and as JSON


class BpeOptions(SelectOptions, RunOptions, total=False):
    tokens: Literal["gpt2", "cl100k", "o200k"] | None
    special: str | Sequence[str] | None
    min_count: int | None
    document: Literal["line", "record", "file"] | None
    kernel: str | None


def bpe(inputs: Inputs, vocab_size: int, **options: Unpack[BpeOptions]) -> Vocabulary:
    """Train a byte-level BPE on text, or on saved counts of pre-tokens.

    `vocab_size` includes the 256 bytes and each of `special`. `tokens` names the pre-tokens, and
    `min_count` leaves out the rare ones. The options of `count` that pick text, and that say how
    to run, apply too. `save("tokenizer.json")` of the result writes the file.
    """
    request = parse_options(vocab_size, options)
    return train(evaluation.sources_of(inputs, request), vocab_size, options)


def parse_options(vocab_size: int, options: Mapping[str, Any]) -> Request:
    check_names(options, BpeOptions.__annotations__)
    if (tokens := options.get("tokens") or "gpt2") not in PRETOKENS:
        raise UsageError(f"bpe needs `--tokens gpt2`, cl100k or o200k, not {tokens!r}")
    request = parse({**options, "tokens": tokens})
    least = _BYTES + len(special := request.query.rule.special)
    if whole_number("vocab_size", vocab_size, 0) < least:
        needs = "the 256 bytes" + (" and each special token" if special else "")
        raise UsageError(f"`--vocab-size` must be at least {least}, for {needs}, not {vocab_size}")
    return request


def train(sources: SortedSources, vocab_size: int, options: Mapping[str, Any]) -> Vocabulary:
    """Saved counts give the pattern and the special tokens that the options leave open."""
    for file in sources.saved:
        its = file.provenance.rule
        if its.cut not in PRETOKENS or its != Rule(its.cut, special=its.special):
            raise UsageError(
                f"{file.source.name}: holds other counts than plain pre-tokens; count the text "
                "with `--tokens gpt2`, cl100k or o200k and no other step, or give bpe the text"
            )
        given = {name: value for name, value in options.items() if value is not None}
        options = {"tokens": its.cut, "special": its.special} | given
        if options["tokens"] != its.cut or set(specials(options["special"])) != set(its.special):
            texts = "".join(f" `--special` {text!r}" for text in its.special)
            raise UsageError(
                f"{file.source.name}: was counted with `--tokens {its.cut}`"
                f"{texts or ' and no `--special`'}; to train with others, count the text with them"
            )
    request, special = parse_options(vocab_size, options), specials(options.get("special"))
    ranked = evaluation.count(sources, request)._ranked
    wanted = int(vocab_size) - _BYTES - len(special)
    if request.query.is_native:
        _check_room(ranked, wanted, request.settings)
    trainer = backend_for(request.query.kernel).trainer()
    try:
        for rows in _without(ranked.batches(), special):
            trainer.add(rows)
    except OverflowError:
        raise InputError("the pre-tokens are too many to merge; give `--min-count`") from None
    merges = trainer.merges(min(wanted, 1 << 31))
    for text in set(special).intersection(spellings(merges)):
        raise UsageError(f"`--special` {text!r} is also how a token of bytes is spelt; rename it")
    vocabulary = Vocabulary(request.query.rule.cut, merges, special)
    if len(merges) < wanted:
        warn(f"no pair was left to merge, so the vocabulary has only {len(vocabulary):,} tokens")
    return vocabulary


def _without(batches: Iterable[Rows], special: Sequence[str]) -> Iterator[Rows]:
    """A special token is in no other pre-token, so a search of the bytes finds its row."""
    for rows in batches:
        first, start = rows.offsets[0], 0
        data = bytes(rows.data[first : rows.offsets[-1]]) if special else b""
        for row in sorted(_rows_of(rows, data, map(encode, special))):
            yield rows[start:row]
            start = row + 1
        yield rows[start:]


def _rows_of(rows: Rows, data: bytes, tokens: Iterable[bytes]) -> Iterator[int]:
    for token in tokens:
        at = data.find(token)
        while at >= 0:  # Neighbouring rows may spell it by chance.
            row = bisect_right(rows.offsets, rows.offsets[0] + at) - 1
            if rows.token(row) == token:
                yield row
                break
            at = data.find(token, at + 1)


def _check_room(ranked: Ranked, merges: int, settings: Settings) -> None:
    """Refuse before the first merge, and name the `--min-count` with which the rest would fit."""
    machine = Machine()
    memory = budget.total_memory(settings, machine)
    idle_workers = (settings.workers or min(machine.cpus, 4)) * budget.WORKER_BYTES

    def needed(words: int, size: int) -> int:
        result = _TOKEN_BYTES * min(merges, size)
        return budget.CALLER_BYTES + idle_workers + most_bytes(words, size) + result

    def fitting(rows: Rows, words: int, size: int) -> int:
        """Count the rows that fit after so many others."""
        before = size - rows.offsets[0]
        ends = range(1, len(rows) + 1)
        return bisect_right(ends, memory, key=lambda n: needed(words + n, before + rows.offsets[n]))

    words, size, cure = 0, 0, ""
    for rows in ranked.batches():
        if not cure and (fit := fitting(rows, words, size)) < len(rows):
            cure = f"or `--min-count {rows.counts[fit] + 1}`"
            cure = cure if words + fit else "since no `--min-count` is enough"
        words, size = words + len(rows), size + rows.offsets[-1] - rows.offsets[0]
    if cure:
        option = f"`--memory {(needed(words, size) // (10 * budget.MB) + 1) * 10}MB`"
        raise InputError(f"merging {words:,} pre-tokens needs more memory; give {option}, {cure}")
