"""The steps of a token rule that go with the tokens of a model, and those that cannot."""

from __future__ import annotations

from typing import Any

from fastwc.base.checks import as_list
from fastwc.errors import UsageError, marked
from fastwc.tokens.models.pretokens import PATTERNS
from fastwc.tokens.text import encode, is_utf8


def members(steps: dict[str, Any], tokenizer: Any, special: Any, within: Any) -> dict[str, Any]:
    """Check the steps of a rule. Return the members that its tokenizer or special tokens set."""
    cut, has_ngrams = steps["cut"], steps["ngram"] > 1
    if special is not None and cut not in PATTERNS:
        raise UsageError("`--special` needs `--tokens gpt2`, cl100k or o200k")
    if cut == "tokenizer":
        option, cause = "`--tokenizer`", "its file says how text is changed"
        refused = {name: steps[name] for name in ("lower", "fold", "replace", "mask")}
    else:
        option, cause = f"`--tokens {cut}`", "pre-tokens hold spaces"
        refused = {"ngram": has_ngrams, "stop_words": steps["stop_words"] is not None}
    if other := next((name for name, is_given in refused.items() if is_given), None):
        raise UsageError(f"{marked(other)} and {option} conflict: {cause}")
    if steps["document"] == "paragraph":
        raise UsageError(f"`--document paragraph` and {option} conflict: blank lines are tokens")
    if has_ngrams and within not in (None, "document"):
        raise UsageError(
            f"`--ngram-within {within}` and {option} conflict: its n-grams run through each "
            "document; give `--document line` to keep them within lines"
        )
    if cut != "tokenizer":
        return {"special": tuple(sorted(specials(special)))}
    from fastwc.tokens.models.tokenizer import load

    return {"tokenizer": load(tokenizer), "ngram_within": "document" if has_ngrams else "line"}


def specials(given: Any) -> list[str]:
    """Return each special token once, in the user's order."""
    texts = as_list(given)
    for text in texts:
        if not isinstance(text, str) or text.split() != [text] or not is_utf8(encode(text)):
            raise UsageError(f"`--special` must be text without white space, not {text!r}")
    return [*dict.fromkeys(texts)]
