"""Which options must know a text's characters. Under any other, a stray byte stays in its token."""

from __future__ import annotations

import re
from collections.abc import Iterable

from fastwc.inputs.selection import Selection
from fastwc.tokens.rule import Rule
from fastwc.tokens.selectors import Selector

# A pattern may also spell a character that is not ASCII. A surrogate stands for a stray byte.
_SPELT_OUT = r"\\(?:x[a-fA-F]|u(?!00[0-7]|[dD][cC])|U|N\{)"


def needed_by(rule: Rule) -> str:
    """Return the first option of a token rule that needs them, if there is one."""
    patterns = {
        "`--pattern`": [rule.pattern],
        "`--replace`": [pattern for pattern, _ in rule.replace],
    }
    needs = {
        "`--tokenizer`": rule.cut == "tokenizer",
        f"`--tokens {rule.cut}`": rule.cut in ("words", "graphemes") or rule.is_of_model,
        "`--lower`": rule.lower,
        "`--fold`": rule.fold,
        **{name: _any_foreign(own) or _any_of_letters(own) for name, own in patterns.items()},
        "`--stop-words`": not all(map(str.isascii, rule.stop_words)),
        "`--delimiter`": not rule.delimiter.isascii(),
    }
    return next((option for option, is_needed in needs.items() if is_needed), "")


def needed_to_pick(selection: Selection, selectors: Iterable[Selector]) -> str:
    """Return the first option that needs them to pick lines or records, if there is one."""
    patterns = {
        "`--grep`": selection.grep,
        "`--exclude-lines`": selection.exclude_lines,
        "`--parse`": [selection.parse or ""],
        "`--where`": ["".join(condition.texts) for condition in selection.where],
        "the name of a column": [selector.text for selector in selectors],
    }
    return next((option for option, own in patterns.items() if _any_foreign(own)), "")


def _any_foreign(patterns: Iterable[str]) -> bool:
    return any(not p.isascii() or ("\\" in p and re.search(_SPELT_OUT, p)) for p in patterns)


def _any_of_letters(patterns: Iterable[str]) -> bool:
    """Whether any has a class, or a boundary, that knows the letters of all scripts."""
    classes = (p for p in patterns if "\\" in p and re.search(r"\\[wWbB]", p.replace("\\\\", "")))
    return any(not re.compile(pattern).flags & re.ASCII for pattern in classes)
