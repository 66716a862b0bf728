"""Where counts came from: the token rule, the input's totals, and any pruning."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Self

from fastwc.base.tuples import NamedTuple
from fastwc.errors import MergeError, marked, warn
from fastwc.tokens.rule import Rule


class Provenance(NamedTuple):
    rule: Rule
    bytes: int
    lines: int
    tokens: int  # in the input, whatever was pruned
    k: int | None = None
    min_count: int = 1
    unicode: str = ""  # the version of its data; empty for that of this Python
    documents: int | None = None  # if they were counted
    only: bool = False  # whether just the tokens of a list were kept
    code: str = ""  # of the transform, if it is known: the Python, a colon and a digest

    @property
    def whole(self) -> int:
        """The number of tokens, or of documents, that a share is a part of."""
        return (self.documents or 0) if self.rule.doc_freq else self.tokens

    @property
    def pruning(self) -> str:
        """The options that left rows out; empty if there were none."""
        options = [] if self.k is None else [f"`-k {self.k}`"]
        if self.min_count > 1:
            options.append(f"`--min-count {self.min_count}`")
        if self.only:
            options.append("`--only`")
        return " ".join(options)

    @property
    def unicode_version(self) -> str:
        import unicodedata

        return self.unicode or unicodedata.unidata_version

    def pruned(self, k: int | None, min_count: int) -> Self:
        least_k = min((limit for limit in (self.k, k) if limit is not None), default=None)
        return self._replace(k=least_k, min_count=max(self.min_count, min_count))


def combine(named: Sequence[tuple[str, Provenance]], verb: str = "added") -> Provenance:
    """Return the provenance of a sum, or refuse counts that do not go together."""
    first_name, first = named[0]
    for name, provenance in named:
        if provenance.pruning:
            raise MergeError(
                f"{name}: pruned counts ({provenance.pruning}) cannot be {verb}: "
                "the tokens that were left out would be taken as absent"
            )
        if different := first.rule.differences(provenance.rule):
            raise MergeError(
                f"{first_name} and {name} cannot be {verb}: "
                f"their token rules differ in {', '.join(map(marked, different))}"
            )
    code = _common_code(named, verb)
    versions = sorted({provenance.unicode_version for _, provenance in named})
    if len(versions) > 1 and (first.rule.rewrites or first.rule.pattern):
        warn(f"counts made with Unicode {' and '.join(versions)} may differ in newer characters")
    documents = [p.documents for _, p in named if p.documents is not None]
    total = first._replace(
        code=code,
        documents=sum(documents) if len(documents) == len(named) else None,
        bytes=sum(provenance.bytes for _, provenance in named),
        lines=sum(provenance.lines for _, provenance in named),
        tokens=sum(provenance.tokens for _, provenance in named),
    )
    if total.tokens >> 63:
        raise MergeError("the counts add up to more than the limit of 2**63 - 1 tokens")
    return total


def _common_code(named: Sequence[tuple[str, Provenance]], verb: str) -> str:
    """Refuse transforms of one name that differ. Only one Python's bytecode can be compared."""
    first_by: dict[str, tuple[str, str]] = {}
    for name, provenance in named:
        python = provenance.code.partition(":")[0]
        first_name, code = first_by.setdefault(python, (name, provenance.code))
        if code != provenance.code:
            raise MergeError(
                f"{first_name} and {name} cannot be {verb}: the functions of their `--transform` "
                "have one name but different code; count both with the same function"
            )
    return max(provenance.code for _, provenance in named)
