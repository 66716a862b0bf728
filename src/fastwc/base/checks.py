"""The checks of options' names and values that counts and flows share."""

from __future__ import annotations

from collections.abc import Collection, Iterable
from typing import Any

from fastwc.errors import UsageError, keyword_of

# What other tools call an option, and ours that does the same.
_SYNONYMS = {
    "lower": "i ignore_case lowercase case_insensitive",
    "exclude_lines": "vgrep grepv grep_v invert_match",
    "k": "n top limit head max_features",
    "delimiter": "d F sep separator",
    "field": "f fields",
    "pattern": "regex regexp token_pattern",
    "ngram": "ngram_range",
    "transform": "stemmer",
    "workers": "j jobs n_jobs threads processes",
    "by": "group_by groupby",
}


def as_list(given: Any) -> list[Any]:
    """Take an option that has no value, one, or several. A text is one.

    >>> as_list(None), as_list("elm"), as_list(("elm", "oak"))
    ([], ['elm'], ['elm', 'oak'])
    """
    if isinstance(given, Iterable) and not isinstance(given, str | bytes):
        return list(given)
    return [] if given is None else [given]


def is_table(given: Any) -> bool:
    """Ask the type, since a table may give a column for any attribute, or compute its own."""
    return any(hasattr(type(given), name) for name in ("columns", "column_names", "read_all"))


def refuse_tables(**lists: object) -> None:
    """A pandas table would pass for a list of tokens, and give the names of its columns."""
    for name, given in lists.items():
        if is_table(given):
            raise UsageError(f"{name} takes tokens, not a {type(given).__name__}; give one column")


def check_switches(**switches: object) -> None:
    for name, switch in switches.items():
        if switch not in (None, False, True):
            raise UsageError(f"{name} must be True or False, not {switch!r}")


def whole_number(option: str, value: object, least: int = 1) -> int:
    """Return an option's value if it is an integer of at least `least`."""
    if not isinstance(value, bool) and hasattr(value, "__index__") and value.__index__() >= least:
        return int(value.__index__())
    raise UsageError(f"{option} must be a whole number from {least} up, not {value!r}")


def check_names(given: Iterable[str], known: Collection[str], what: str = "option") -> None:
    """Refuse a name that is not known, and suggest the one that was meant if that is clear."""
    for name in given:
        if name not in known:
            message = f"unknown {what} '{name}'"
            if close := (meant_option if what == "option" else meant)(name, known):
                message += f"; did you mean {close}?"
            elif what != "option":  # The options are too many for one line.
                message += f"; choose from {', '.join(known)}"
            raise UsageError(message)


def meant_option(name: str, known: Collection[str]) -> str | None:
    """Return the flag or keyword that an unknown one stands for, if that is clear."""
    names = {keyword_of(option): option for option in known}
    keyword = keyword_of(name)
    for ours, theirs in _SYNONYMS.items():
        if keyword in theirs.split():
            return names.get(ours)
    return names.get(meant(keyword, names) or "")


def meant(name: str, known: Collection[str]) -> str | None:
    """Return the one known name that `name` is a slip for, or the start of.

    Names that are merely alike, as `max_length` and `min_length` are, often mean the opposite.
    """
    name = name.lower()
    if len(name) < 3:
        return None
    close = [other for other in known if _is_slip(name, other)]
    close = close or [other for other in known if other.startswith(name)]
    return close[0] if len(close) == 1 else None


def _is_slip(a: str, b: str) -> bool:
    """Whether at most one letter is added, dropped or changed, or two neighbours are swapped."""
    while a and b and a[0] == b[0]:
        a, b = a[1:], b[1:]
    return a[1:] in (b, b[1:]) or a == b[1:] or a == b[1::-1] + b[2:]
