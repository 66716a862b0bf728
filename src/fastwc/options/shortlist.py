"""Loads the shortlist of `--only` from a file, saved counts or a collection."""

from __future__ import annotations

import os
import re
from collections.abc import Iterable, Iterator, Mapping
from functools import partial
from typing import TYPE_CHECKING, Any

from fastwc.counting.shortlist import Entries, Shortlist
from fastwc.errors import InputError, UsageError, marked
from fastwc.inputs.discover.names import resolve
from fastwc.inputs.read import blocks
from fastwc.inputs.read.streams import Stream
from fastwc.inputs.sources import Source
from fastwc.results.counts import Counts
from fastwc.results.saved import filters
from fastwc.results.saved.header import check_rule
from fastwc.results.write import signatures
from fastwc.rows import Rows
from fastwc.runtime.settings import Settings
from fastwc.tokens import stop_lists
from fastwc.tokens.cuts import cuts_for
from fastwc.tokens.rule import PRETOKENS, Rule, cut_of_entries
from fastwc.tokens.text import decode, encode, is_utf8, normalise

if TYPE_CHECKING:
    from fastwc.results.saved.files import SavedFile

# For each step of a rule: the options that choose it, and the members that hold it.
_STEPS = {
    ("tokens", "field", "pattern", "tokenizer"): (
        "cut",
        "special",
        "tokenizer",
        "field",
        "selector",
        "delimiter",
        "quoted",
        "pattern",
        "group",
    ),
    ("replace",): ("replace",),
    ("mask",): ("mask",),
    ("lower", "fold"): ("lower", "fold"),
    ("transform",): ("transform",),
    ("stop_words",): ("stop_words",),
    ("min_length",): ("min_length",),
    ("ngram",): ("ngram", "least_ngram"),
}
_AT_ONCE = 1 << 12
_CHECKED = 100  # A list of the wrong form shows that in its first entries.


def parse(only: Any, settings: Settings) -> tuple[Shortlist, Rule | None]:
    """Return the shortlist, and its token rule if it comes from saved counts."""
    if isinstance(only, Counts):
        return Shortlist(partial(_of_counts, only)), only._provenance.rule
    if isinstance(only, str | os.PathLike):
        sources = resolve([only])
        rules = [_saved(source).provenance.rule for source in sources if source.table_format]
        return Shortlist(partial(_of_files, sources, {}, settings)), next(iter(rules), None)
    tokens = list(only) if isinstance(only, Iterable) else [only]
    if not all(isinstance(token, str) for token in tokens):
        raise UsageError("only must be a path, Counts or a collection of str")
    return Shortlist(partial(_of_collection, tokens)), None


def completed(asked: Rule, saved: Rule, given: Mapping[str, Any]) -> Rule:
    """Take from the saved counts' rule each step that the user's options leave open."""
    named = {name for name, value in given.items() if value is not None and value is not False}
    taken = [members for options, members in _STEPS.items() if named.isdisjoint(options)]
    rule = asked._replace(**{name: getattr(saved, name) for members in taken for name in members})
    check_rule(rule._replace(ngram=rule.ngram if rule.cut == saved.cut else 1))
    if rule.ngram > 1:
        rule = rule._replace(ngram_within=given.get("ngram_within") or saved.ngram_within)
    narrowed = filters.narrowed(rule._replace(ngram=1, stop_words=frozenset()), rule)
    return rule._replace(stop_words=narrowed.stop_words)


def _saved(source: Source) -> SavedFile:
    from fastwc.results.saved.files import open_saved

    if source.format == "arrow-stream" or not (saved := open_saved(source)):
        raise InputError(f"{source.name}: is a table, and neither a list nor saved counts")
    return saved


def _of_files(
    sources: list[Source], piped: dict[Source, list[bytes]], settings: Settings, rule: Rule
) -> Entries:
    """`piped` keeps what cannot be read twice, since `--every` counts again and again."""
    for source in sources:
        if source.kind == "pipe" and source not in piped:
            piped[source] = [*_blocks(source)]
        if not source.table_format:
            yield from _of_text(source.name, piped.get(source) or _blocks(source), rule)
            continue
        saved = _saved(source)
        _check_same_tokens(source.name, saved.provenance.rule, rule)
        yield from saved.batches(settings)


def _of_counts(counts: Counts, rule: Rule) -> Entries:
    _check_same_tokens("the list", counts._provenance.rule, rule)
    return counts._ranked.batches()


def _check_same_tokens(name: str, its: Rule, rule: Rule) -> None:
    """Rules may differ in what they drop and where they look, but not in how they spell a token."""
    free = ["stop_words", "min_length", "ngram_within", "document", "doc_freq"]
    if its.cut == rule.cut == "field":
        free += ["field", "delimiter", "quoted"]
    if set(its.ngram_lengths) & set(rule.ngram_lengths):
        free.append("ngram")
    if different := [option for option in rule.differences(its) if option not in free]:
        raise UsageError(
            f"{name}: was counted with another token rule: {', '.join(map(marked, different))}; "
            "leave those options out, and `--only` gives the text its rule"
        )


def _blocks(source: Source) -> Iterator[bytes]:
    for block in blocks.from_pieces(Stream(source), cuts_for(True), source.name):
        if b"\0" in block or not (block.isascii() or is_utf8(block)):
            raise stop_lists.not_text(source.name)
        yield block.replace(b"\r", b"\n")


def _of_text(name: str, text: Iterable[bytes], rule: Rule) -> Iterator[bytes]:
    if rule.cut in PRETOKENS:
        raise UsageError(
            f"{name}: a list has no room for the spaces of pre-tokens; give `--only` saved counts"
        )
    for number, lines in enumerate(text):
        if number == 0:
            if format := signatures.format_of_counts(lines):
                raise signatures.not_saved(name, format)
            _check(name, decode(lines).split("\n", _CHECKED)[:_CHECKED], rule, is_file=True)
        yield from _spellings(lines, rule)


def _check(name: str, entries: list[str], rule: Rule, is_file: bool = False) -> None:
    """Report entries that the rule cannot give, such as the rows of a TSV file."""
    lengths, tokens_in = rule.ngram_lengths, cut_of_entries(rule)
    if rule.ngram > 1 and rule.cut == "pattern":  # A match may hold the space that joins them.
        return

    def can_match(entry: str) -> bool:
        if not tokens_in:  # Any text may match, but a tab beside a number suggests a table.
            return rule.cut in ("lines", "field") or not re.search(r"^\d+\t|\t\d+$", entry)
        tokens = entry.split(" ") if rule.ngram > 1 else [entry]
        return len(tokens) in lengths and all(
            token and not stop_lists.is_cut_up(token, tokens_in, rule.fold_function)
            for token in tokens
        )

    stripped = [*filter(None, (normalise(entry.strip(), rule.cut) for entry in entries))]
    if useless := [entry for entry in stripped if not can_match(entry)]:
        length = f"{rule.least_ngram} to {rule.ngram}" if rule.least_ngram else rule.ngram
        form = f"{length} whole tokens, one space apart" if rule.ngram > 1 else "one whole token"
        stop_lists.report_useless(name, useless, len(stripped) if is_file else 0, form)


def _of_collection(tokens: list[str], rule: Rule) -> Entries:
    try:
        if rule.cut in PRETOKENS:  # Their spaces and line ends are part of them.
            fold = rule.fold_function or str
            yield Rows.from_pairs([(encode(fold(token)), 1) for token in tokens])
            return
        _check("the list", tokens[:_CHECKED], rule)
        for start in range(0, len(tokens), _AT_ONCE):
            batch = tokens[start : start + _AT_ONCE]
            if (lines := "\n".join([*batch, ""])).count("\n") == len(batch):
                yield from _spellings(encode(lines), rule)
            else:  # A value of a record may have several lines.
                spelled = (each for t in batch for each in _spellings(encode(t.strip()), rule))
                yield Rows.from_pairs([(token, 1) for token in spelled])
    except UnicodeError as error:
        raise UsageError(f"only must be text: {error}") from error


def _spellings(lines: bytes, rule: Rule) -> list[bytes]:
    """Keep an entry unfolded too if there is a transform, which may return `[UNK]`."""
    folded = _folded(lines, rule)
    return [folded, lines] if rule.transform and folded != lines else [folded]


def _folded(lines: bytes, rule: Rule) -> bytes:
    if lines.isascii():
        return lines.lower() if rule.folds_case else lines
    text = normalise(decode(lines), rule.cut)
    return encode(rule.fold_function(text) if rule.fold_function else text)
