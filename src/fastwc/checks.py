"""The checks of options' values that counts and flows share."""

from __future__ import annotations

from collections.abc import Collection, Iterable
from typing import Any

from fastwc.errors import UsageError


def as_list(given: Any) -> list[Any]:
    """Take an option that has no value, one, or several. A text is one.

    >>> as_list(None), as_list("elm"), as_list(("elm", "oak"))
    ([], ['elm'], ['elm', 'oak'])
    """
    if isinstance(given, Iterable) and not isinstance(given, str | bytes):
        return list(given)
    return [] if given is None else [given]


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
            from fastwc.option_names import meant, meant_option

            message = f"unknown {what} '{name}'"
            if close := (meant_option if what == "option" else meant)(name, known):
                message += f"; did you mean {close}?"
            elif what != "option":  # The options are too many for one line.
                message += f"; choose from {', '.join(known)}"
            raise UsageError(message)
