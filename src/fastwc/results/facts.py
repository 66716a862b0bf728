"""What is known about counts beside their rows: the rule, the input's totals, and any pruning."""

from __future__ import annotations

import warnings
from collections.abc import Sequence
from typing import Any, NamedTuple

from fastwc.errors import FastwcWarning, MergeError
from fastwc.tokens.rule import Rule


class Facts(NamedTuple):
    rule: Rule
    bytes: int
    lines: int
    tokens: int  # in the input, whatever was pruned
    k: int | None = None
    min_count: int = 1
    unicode: str = ""  # the version of its data; empty for that of this Python

    @property
    def pruning(self) -> str:
        """The options that left rows out; empty if there were none."""
        options = [f"-k {self.k}"] * (self.k is not None)
        return " ".join(options + [f"--min-count {self.min_count}"] * (self.min_count > 1))

    @property
    def unicode_version(self) -> str:
        import unicodedata

        return self.unicode or unicodedata.unidata_version

    def to_json(self) -> dict[str, Any]:
        """Saved counts and pickles hold this, so every later release must read it."""
        return {
            "rule": self.rule.to_json(),
            "unicode": self.unicode_version,
            "input": {"bytes": self.bytes, "lines": self.lines, "tokens": self.tokens},
            "pruning": {"k": self.k, "min_count": self.min_count},
        }

    @classmethod
    def from_json(cls, data: dict[str, Any]) -> Facts:
        rule = Rule.from_json(data["rule"])
        return cls(rule, **data["input"], **data["pruning"], unicode=data["unicode"])

    def pruned(self, k: int | None, min_count: int) -> Facts:
        least_k = min((limit for limit in (self.k, k) if limit is not None), default=None)
        return self._replace(k=least_k, min_count=max(self.min_count, min_count))


def combine(named: Sequence[tuple[str, Facts]], verb: str = "added") -> Facts:
    """Return the facts of a sum, or refuse counts that do not go together."""
    first_name, first = named[0]
    for name, facts in named:
        if facts.pruning:
            raise MergeError(
                f"{name}: pruned counts ({facts.pruning}) cannot be {verb}: "
                "the tokens that were left out would be taken as absent"
            )
        if different := first.rule.differences(facts.rule):
            raise MergeError(
                f"{first_name} and {name} cannot be {verb}: "
                f"their token rules differ in {', '.join(different)}"
            )
    versions = sorted({facts.unicode_version for _, facts in named})
    if len(versions) > 1 and (first.rule.rewrites or first.rule.pattern):
        message = (
            f"counts made with Unicode {' and '.join(versions)} may differ in newer characters"
        )
        warnings.warn(message, FastwcWarning, stacklevel=2)
    total = first._replace(
        bytes=sum(facts.bytes for _, facts in named),
        lines=sum(facts.lines for _, facts in named),
        tokens=sum(facts.tokens for _, facts in named),
    )
    if total.tokens >> 63:
        raise MergeError("the counts add up to more than the limit of 2**63 - 1 tokens")
    return total
