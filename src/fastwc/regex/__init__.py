"""Regular expressions at native speed, with the meaning of Python's `re`.

tree                            a pattern, as `re` parses it
analysis, literals              facts about that tree
routes, uses                    the matcher for a pattern; the same for all patterns of a count
matchers                        class runs, phrases and PCRE2; each makes a native finder
alphabet, translation           one byte for each character; a tree in PCRE2's syntax
search                          a matcher at work on blocks
filtering, cutting, replacing   the options; each redoes with `re` what its matcher cannot do
columns                         the options that work on records, `--parse` and `~`
"""

from fastwc.regex.cutting import PatternCutter
from fastwc.regex.filtering import LineFilter, line_filters
from fastwc.regex.matchers import pcre2_version
from fastwc.regex.replacing import Replacer
from fastwc.regex.uses import PatternUse, replaces_natively, uses_of

__all__ = [
    "LineFilter",
    "PatternCutter",
    "PatternUse",
    "Replacer",
    "line_filters",
    "pcre2_version",
    "replaces_natively",
    "uses_of",
]
