"""An option's two names, `--min-count` and `min_count`: messages use the one that the reader does.

Messages are written with flags. One about a single option's value may begin with its keyword.
"""

import re
from collections.abc import Collection

_QUOTED = r"(?<!\w)'[^']*'|\"[^\"]*\"|`[^`]*`"
_CHOICE = r"csv|jsonl?|logfmt|access|parquet|arrow|space|words|lines|graphemes|clause|paragraph"
_CHOICE += r"|text|syslog|tsv|line|file|token|utf-[\w-]+"
_FLAG = r"(?<![^\s(])(?P<flag>-k|--[a-z][a-z-]*)(?![^\s,;:)])"
_VALUE = rf"(?: (?:(?P<choice>{_CHOICE}|\d+MB)\b|(?P<literal>\d+\b|{_QUOTED})))?"

# What other tools call an option, and ours that does the same.
_SYNONYMS = {
    "lower": "i ignore_case lowercase case_insensitive",
    "exclude_lines": "vgrep grepv grep_v invert_match",
    "k": "n top limit head max_features",
    "delimiter": "d F sep separator",
    "field": "f fields",
    "pattern": "regex regexp token_pattern",
    "ngram": "ngram_range",
    "transform": "tokenizer stemmer",
    "workers": "j jobs n_jobs threads processes",
    "by": "group_by groupby",
}


def flag_of(keyword: str) -> str:
    """Return the command's name for an option.

    >>> flag_of("min_count"), flag_of("k")
    ('--min-count', '-k')
    """
    return f"-{keyword}" if len(keyword) == 1 else f"--{keyword.replace('_', '-')}"


def keyword_of(flag: str) -> str:
    return flag.lstrip("-").replace("-", "_")


def for_python(message: str) -> str:
    """Turn flags into keywords. A leading name, and what is in quotes, is the user's own text.

    >>> print(for_python("notes --draft 2.gz: is too large for --memory 200MB"))
    notes --draft 2.gz: is too large for memory="200MB"
    >>> print(for_python("'--x' needs --records csv or --no-header; see --temp-dir"))
    '--x' needs records="csv" or header=False; see temp_dir=
    >>> print(for_python("give --records text, or --encoding utf-16-le"))
    give records="text", or encoding="utf-16-le"
    """

    def respell(match: re.Match[str]) -> str:
        if not match["flag"]:
            return match[0]
        keyword = keyword_of(match["flag"])
        if keyword.startswith("no_"):
            return f"{keyword[3:]}=False{match.string[match.end('flag') : match.end()]}"
        value = f'"{match["choice"]}"' if match["choice"] else match["literal"]
        return f"{keyword}={value or ''}"

    # Only a message about an option starts with a flag. Any other has its subject before a colon.
    start = 0 if message.startswith("-") else message.find(": ") + 1
    return message[:start] + re.sub(f"{_QUOTED}|{_FLAG}{_VALUE}", respell, message[start:])


def for_command(message: str, given: Collection[str]) -> str:
    """Turn a leading keyword into its flag, if it is that of an option that was `given`.

    >>> for_command("chunk_size must be a size", ["chunk_size"])
    '--chunk-size must be a size'
    """
    match = re.match(r"\w+(?=:| must | takes | applies | needs )", message)
    return flag_of(match[0]) + message[match.end() :] if match and match[0] in given else message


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
