"""The header of saved counts and of pickles, as docs/saved-counts.md defines it.

Every later release must read what this writes. So each member is named here, and none comes from
the fields of a class: a new step of the token rule does not change the format by itself.
"""

from __future__ import annotations

from typing import Any, TypeVar

from fastwc.results.provenance import Provenance
from fastwc.tokens.rule import DOCUMENTS, KINDS, MOST_NGRAM, SCOPES, Rule, make_rule

T = TypeVar("T")

VERSION = 2  # the newest that this release reads

# The rule's members in version 2, each with the value at which it is left out.
_ADDED: dict[str, Any] = {
    "selector": "",
    "fold": False,
    "transform": "",
    "least_ngram": 0,
    "ngram_within": "line",
    "document": "",
    "doc_freq": False,
    "special": (),
    "tokenizer": "",
    "mask": False,
}


class UnknownStepError(ValueError):
    """The rule has a member that this release does not know, so its tokens could not be made."""


def version_of(provenance: Provenance) -> int:
    """Return the oldest version that can hold these counts, so that older releases read them."""
    uses_additions = provenance.only or provenance.documents is not None
    uses_additions = uses_additions or provenance.rule.is_of_model
    return 2 if uses_additions or _added_members(provenance.rule) else 1


def to_json(provenance: Provenance) -> dict[str, Any]:
    # Within the rule, `only` makes a reader that lacks it refuse the counts, and not add them.
    only = {"only": True} if provenance.only else {}
    documents = {} if provenance.documents is None else {"documents": provenance.documents}
    return {
        "rule": _rule_to_json(provenance.rule) | only,
        "unicode": provenance.unicode_version,
        **({"transform_code": provenance.code} if provenance.code else {}),
        "input": {
            "bytes": provenance.bytes,
            "lines": provenance.lines,
            "tokens": provenance.tokens,
            **documents,
        },
        "pruning": {"k": provenance.k, "min_count": provenance.min_count},
    }


def from_json(header: dict[str, Any]) -> Provenance:
    """Raises `LookupError`, `TypeError` or `ValueError` if a member is missing or wrong.

    Unknown members outside the rule are passed over.
    """
    totals, pruning = header["input"], header["pruning"]
    rule = _rule_from_json(header["rule"])
    return Provenance(
        rule=rule,
        bytes=_number(totals["bytes"]),
        lines=_number(totals["lines"]),
        tokens=_number(totals["tokens"]),
        k=None if pruning["k"] is None else _number(pruning["k"]),
        min_count=_number(pruning["min_count"]),
        unicode=_typed(header["unicode"], str),
        documents=_number(totals["documents"]) if rule.doc_freq or "documents" in totals else None,
        only=_typed(header["rule"].get("only", False), bool),
        code=_typed(header.get("transform_code", ""), str),
    )


def _added_members(rule: Rule) -> dict[str, Any]:
    """Return the members of version 2 that a rule uses."""
    values = {name: getattr(rule, name) for name in _ADDED}
    return {
        name: type(_ADDED[name])(value) for name, value in values.items() if value != _ADDED[name]
    }


def check_rule(rule: Rule) -> None:
    """Put a rule that was read through the checks of the options, which raise `UsageError`."""
    field = rule.selector or ",".join(f"{first}-{last}" for first, last in rule.field)
    make_rule(
        tokens=rule.cut if rule.cut in KINDS else None,
        field=field if field or rule.cut == "field" else None,
        delimiter=rule.delimiter or None,
        quoted=rule.quoted,
        pattern=rule.pattern if rule.pattern or rule.cut == "pattern" else None,
        group=rule.group or None,
        replace=rule.replace,
        ngram=rule.ngram,
        ngram_within=rule.ngram_within,
        special=rule.special or None,
    )


def _rule_to_json(rule: Rule) -> dict[str, Any]:
    return {
        "cut": rule.cut,
        "field": rule.field,
        "delimiter": rule.delimiter,
        "quoted": rule.quoted,
        "pattern": rule.pattern,
        "group": rule.group,
        "replace": rule.replace,
        "lower": rule.lower,
        "stop_words": sorted(rule.stop_words),
        "min_length": rule.min_length,
        "ngram": rule.ngram,
        **_added_members(rule),
    }


def _rule_from_json(data: dict[str, Any]) -> Rule:
    if unknown := sorted(_typed(data, dict).keys() - {*_rule_to_json(Rule()), *_ADDED, "only"}):
        raise UnknownStepError(", ".join(unknown))
    if data["cut"] not in (*KINDS, "field", "pattern", "tokenizer"):
        raise ValueError(f"its rule has the cut {data['cut']!r}")
    if not 1 <= _number(data["ngram"]) <= MOST_NGRAM:
        raise ValueError(f"its rule has an ngram of {data['ngram']}")
    if not 0 <= _number(data.get("least_ngram", 0)) < data["ngram"]:
        raise ValueError(f"its rule has a least_ngram of {data['least_ngram']}")
    for name, known in (("ngram_within", SCOPES), ("document", DOCUMENTS)):
        if name in data and data[name] not in known:
            raise ValueError(f"its rule has the {name} {data[name]!r}")
    if (data["cut"] == "tokenizer") != bool(data.get("tokenizer")):
        raise ValueError(f"its rule has the cut {data['cut']!r} and the wrong tokenizer")
    data = data | {"special": tuple(_typed(text, str) for text in data.get("special", ()))}
    return Rule(
        cut=data["cut"],
        field=tuple((_typed(first, int), _typed(last, int)) for first, last in data["field"]),
        delimiter=_typed(data["delimiter"], str),
        quoted=_typed(data["quoted"], bool),
        pattern=_typed(data["pattern"], str),
        group=tuple(map(_number, data["group"])),
        replace=tuple((_typed(old, str), _typed(new, str)) for old, new in data["replace"]),
        lower=_typed(data["lower"], bool),
        stop_words=frozenset(_typed(word, str) for word in data["stop_words"]),
        min_length=_number(data["min_length"]),
        ngram=data["ngram"],
        **{name: _typed(data.get(name, unused), type(unused)) for name, unused in _ADDED.items()},
    )


def _typed(value: object, kind: type[T]) -> T:
    if not isinstance(value, kind):
        raise TypeError(f"its header has {value!r} in place of a value of type {kind.__name__}")
    return value


def _number(value: object) -> int:
    if (number := _typed(value, int)) < 0:
        raise ValueError(f"its header has the negative number {number}")
    return number
