"""The token rule: the steps from cut to join, checked once and then frozen."""

import os
import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from itertools import chain
from typing import Any, Literal, Self, TypedDict

from fastwc.base.checks import check_switches, whole_number
from fastwc.base.tuples import NamedTuple
from fastwc.errors import UsageError
from fastwc.tokens import fields, patterns, selectors, stop_lists
from fastwc.tokens.selectors import Selector

PRETOKENS = ("gpt2", "cl100k", "o200k")
KINDS = ("space", "words", "lines", "graphemes", *PRETOKENS)
DOCUMENTS = ("line", "paragraph", "record", "file")
SCOPES = ("line", "clause", "paragraph", "document")  # of n-grams
MOST_NGRAM = 64

Regex = str | re.Pattern[str]


class RuleOptions(TypedDict, total=False):
    tokens: Literal["space", "words", "lines", "graphemes", "gpt2", "cl100k", "o200k"] | None
    special: str | Sequence[str] | None
    tokenizer: Any  # a path, a name on the Hugging Face Hub, or an object with `to_str`
    field: int | str | Sequence[int | str] | None
    delimiter: str | None
    quoted: bool
    pattern: Regex | None
    group: int | str | Sequence[int | str] | None
    replace: tuple[Regex, str] | Sequence[tuple[Regex, str]] | Mapping[str, str] | None
    mask: bool
    lower: bool
    fold: bool
    transform: str | Callable[[str], str | Sequence[str] | None] | None
    stop_words: str | os.PathLike[str] | Iterable[str] | None
    min_length: int | None
    ngram: int | tuple[int, int] | str | None
    ngram_within: Literal["line", "clause", "paragraph", "document"] | None
    document: Literal["line", "paragraph", "record", "file"] | None
    doc_freq: bool


class Rule(NamedTuple):
    """Equal rules make the same tokens, so their counts can be added."""

    cut: str = "space"  # one of KINDS, "field", "pattern" or "tokenizer"
    field: tuple[tuple[int, int], ...] = ()  # (first, last): from 1, or back from -1
    delimiter: str = ""  # empty for runs of spaces and tabs
    quoted: bool = False
    pattern: str = ""
    group: tuple[int, ...] = ()
    replace: tuple[tuple[str, str], ...] = ()
    lower: bool = False
    stop_words: frozenset[str] = frozenset()
    min_length: int = 0
    ngram: int = 1
    selector: str = ""  # in the place of `field`, where --field has a name or a slice
    fold: bool = False  # in the place of `lower`
    transform: str = ""  # a function's name; a `Transform`, if the function is there too
    least_ngram: int = 0  # if there is a range of lengths, of which `ngram` is the greatest
    ngram_within: str = "line"
    document: str = ""  # one of DOCUMENTS; until the input is known, empty for the default
    doc_freq: bool = False
    joint: str = " "  # of an n-gram's tokens; only `phrases` has another, and never saves it
    special: tuple[str, ...] = ()  # sorted
    tokenizer: str = ""  # a file's digest; a `Tokenizer`, if the file is there too
    mask: bool = False  # It follows `replace`.

    @property
    def is_of_model(self) -> bool:
        """Whether tokens are cut from each document's exact text, line ends and all."""
        return self.cut in PRETOKENS or self.cut == "tokenizer"

    @property
    def model_pattern(self) -> str:
        """The pattern whose safe cuts hold for a model's tokens; empty if there are none."""
        return getattr(self.tokenizer, "cuts_like", "") if self.tokenizer else self.cut

    @property
    def field_selector(self) -> Selector:
        return selectors.parse(self.selector) if self.selector else Selector(fields=self.field)

    @property
    def needs_lines(self) -> bool:
        """Whether tokens, or the ends of documents and of n-grams, show only in whole lines."""
        of_lines = self.cut in ("lines", "field", "pattern") or self.document == "line"
        return of_lines or self.has_paragraphs

    @property
    def has_paragraphs(self) -> bool:
        return self.document == "paragraph" or self.ngram_within in ("clause", "paragraph")

    @property
    def has_documents(self) -> bool:
        return bool(self.document) or self.doc_freq or self.ngram_within == "document"

    @property
    def has_boundaries(self) -> bool:
        """Whether documents or n-grams end anywhere but at line ends."""
        return self.has_documents or self.ngram_within != "line"

    @property
    def ngram_lengths(self) -> range:
        return range(self.least_ngram or self.ngram, self.ngram + 1)

    @property
    def clause_test(self) -> Callable[[str], object] | None:
        """The function that tells whether the text between two words is a break, if any can be."""
        if self.ngram_within != "clause":
            return None
        from fastwc.tokens.segments import TERMINAL_PUNCTUATION

        return re.compile(f"[{TERMINAL_PUNCTUATION}]").search

    @property
    def before_transform(self) -> Self:
        """The steps up to `--transform`; or all of them, if there is none."""
        if not self.transform:
            return self
        return self._replace(transform="", stop_words=frozenset(), min_length=0)

    @property
    def transform_code(self) -> str:
        """The digest of the transform's code, or nothing if only its name is known."""
        return getattr(self.transform, "code", "")

    @property
    def defining(self) -> Self:
        """The rule as counts keep it: without the kind of document, unless they depend on that."""
        return self if self.doc_freq or self.ngram_within != "line" else self._replace(document="")

    @property
    def allows_line_ends(self) -> bool:
        """Whether a token can hold one, as a record's value or a replacement can."""
        return self.cut == "field" or self.is_of_model or bool(self.replace or self.transform)

    @property
    def allows_blanks(self) -> bool:
        """Whether a token can hold a space or a tab."""
        of_lines = self.cut in ("lines", "pattern")
        return of_lines or self.ngram > 1 or self.fold or self.allows_line_ends

    @property
    def folds_case(self) -> bool:
        """Whether ASCII letters are lowered, which both `lower` and `fold` do."""
        return self.lower or self.fold

    @property
    def fold_function(self) -> Callable[[str], str] | None:
        """The function that `lower` or `fold` applies to a token, if either is set."""
        if not self.fold:
            return str.lower if self.lower else None
        from fastwc.tokens.normal_forms import fold

        return fold

    @property
    def rewrites(self) -> bool:
        """Whether a span of the text can become other tokens than itself."""
        segments = self.cut in ("words", "graphemes", "tokenizer")
        return segments or bool(self.replace or self.mask or self.transform) or self.folds_case

    @property
    def refines(self) -> bool:
        """Whether a span of the text can be rewritten or dropped."""
        return self.rewrites or bool(self.stop_words) or self.min_length > 0

    def to_json(self) -> dict[str, Any]:
        return self._asdict() | {"stop_words": sorted(self.stop_words)}

    def differences(self, other: Self) -> list[str]:
        """Name the options in which two rules differ."""
        options = {"cut": "tokens", "selector": "field", "least_ngram": "ngram"}
        members = [name for name, a, b in zip(self._fields, self, other, strict=True) if a != b]
        return list(dict.fromkeys(options.get(name, name) for name in members))


def make_rule(
    tokens: Any = None,
    field: Any = None,
    delimiter: Any = None,
    quoted: Any = False,
    pattern: Any = None,
    group: Any = None,
    replace: Any = None,
    mask: Any = False,
    lower: Any = False,
    fold: Any = False,
    transform: Any = None,
    stop_words: Any = None,
    min_length: Any = None,
    ngram: Any = None,
    ngram_within: Any = None,
    document: Any = None,
    doc_freq: Any = False,
    special: Any = None,
    tokenizer: Any = None,
) -> Rule:
    """Check the options as the user gave them."""
    cuts = {"tokens": tokens, "field": field, "pattern": pattern, "tokenizer": tokenizer}
    chosen = [name for name, value in cuts.items() if value is not None]
    if len(chosen) > 1:
        raise UsageError(f"`--{chosen[0]}` and `--{chosen[1]}` conflict: choose one way to cut")
    kinds = {
        "tokens": (tokens, KINDS),
        "ngram_within": (ngram_within, SCOPES),
        "document": (document, DOCUMENTS),
    }
    for name, (kind, known) in kinds.items():
        if kind not in (None, *known):
            raise UsageError(f"{name} must be one of {', '.join(known)}, not {kind!r}")
    check_switches(quoted=quoted, mask=mask, lower=lower, fold=fold, doc_freq=doc_freq)
    if field is None and (delimiter is not None or quoted):
        raise UsageError(f"`--{'quoted' if quoted else 'delimiter'}` needs `--field`")
    if pattern is None and group is not None:
        raise UsageError("`--group` needs `--pattern`")

    rule = Rule(
        cut=tokens or (chosen[0] if chosen else "space"),
        delimiter="" if delimiter is None else fields.parse_delimiter(delimiter, quoted),
        quoted=bool(quoted),
        pattern="" if pattern is None else patterns.as_text("pattern", pattern),
        replace=() if replace is None else patterns.parse_replacements(replace),
        mask=bool(mask),
        lower=bool(lower) and not fold,
        fold=bool(fold),
        min_length=0 if min_length is None else whole_number("min_length", min_length, 0),
        document=document or "",
        doc_freq=bool(doc_freq),
    )
    rule = _with_ngrams(rule, 1 if ngram is None else ngram, ngram_within or "line")
    if rule.is_of_model or special is not None:
        from fastwc.tokens.models import options

        steps = rule._asdict() | {"stop_words": stop_words}
        rule = rule._replace(**options.members(steps, tokenizer, special, ngram_within))
    if transform is not None:
        from fastwc.tokens import transforms

        rule = rule._replace(transform=transforms.parse(transform))
    if field is not None:
        rule = _with_field(rule, selectors.parse(field))
    if group is not None:
        rule = rule._replace(group=patterns.parse_groups(group, rule.pattern))
    if stop_words is not None:
        tokens_in, as_written = cut_of_entries(rule), bool(rule.transform)
        words = stop_lists.load(stop_words, rule.cut, rule.fold_function, tokens_in, as_written)
        rule = rule._replace(stop_words=words)
    return rule


def cut_of_entries(rule: Rule) -> stop_lists.Cut | None:
    """Return the rule's cut, to check a list's entries with; None if any text can be a token."""
    if rule.replace or rule.transform or rule.group or rule.cut in ("lines", "field"):
        return None
    if rule.is_of_model or rule.mask:
        return None
    if rule.cut == "pattern":
        return patterns.matcher(rule.pattern, rule.group)
    if rule.cut == "space":
        return str.split
    from fastwc.tokens import segments

    return lambda entry: chain.from_iterable(map(segments.segmenter(rule.cut), entry.split()))


def _with_ngrams(rule: Rule, ngram: Any, within: str) -> Rule:
    """Set the lengths of n-grams from a number, a pair of numbers, or text such as "1-3"."""
    lengths = ngram if isinstance(ngram, tuple | list) and len(ngram) == 2 else [ngram]
    if isinstance(ngram, str) and re.fullmatch("[0-9]{1,18}(-[0-9]{1,18})?", ngram):
        lengths = [*map(int, ngram.split("-"))]
    elif isinstance(ngram, str):
        raise UsageError(f"ngram must be a number or a range such as 1-3, not {ngram!r}")
    least, most = (whole_number("ngram", length) for length in (lengths[0], lengths[-1]))
    if least > most:
        raise UsageError(f"ngram must go from the shortest to the longest, not {least}-{most}")
    if most > MOST_NGRAM:
        raise UsageError(f"ngram must be at most {MOST_NGRAM}, not {most}")
    if most > 1 and rule.cut in ("lines", "field"):
        cut = "`--field`" if rule.cut == "field" else "`--tokens lines`"
        raise UsageError(f"`--ngram` and {cut} conflict: {cut} gives one token a line")
    if within == "clause" and rule.cut != "words":
        raise UsageError("`--ngram-within clause` needs `--tokens words`")
    if most == 1:  # Single tokens have no scope.
        return rule
    return rule._replace(ngram=most, least_ngram=least if least < most else 0, ngram_within=within)


def _with_field(rule: Rule, field: Selector) -> Rule:
    if field.name is not None:  # A column is the same whatever separates it from the next.
        return rule._replace(selector=field.text, delimiter="", quoted=False)
    if field.characters:
        return rule._replace(selector=field.text)
    return rule._replace(field=field.fields)
