"""How a file of CSV or TSV quotes its cells, from its first rows.

RFC 4180 holds unless some rows break it, and another way of quoting explains them.
Databases write TSV with no quoting, and with escapes such as `\\t` in its place.
"""

import re
from functools import lru_cache

from fastwc.inputs.records.csv.row_ends import REACH, Dialect, end_of, syntax_of

_MOST_FAULTS = 100
_LINE = re.compile(rb"[^\r\n]*+[\r\n]*+")
_ONLY_ESCAPES = rb"[^\\]*+(?:\\(?:[\\'0bfnrtv]|N(?=[\t\r\n]))[^\\]*+)*+"
# Paths, accounts and TeX have none of these: a backslash inside a word, a null, or a line end or
# tab that no small letter follows.
_SURE_ESCAPE = rb"(?<=[^\s\\])\\\\(?=[^\s\\])|(?<!\\)\\(?:N|[nt](?![a-z]))"


@lru_cache(maxsize=1)  # Each chunk of a file asks again.
def settle(text: bytes, dialect: Dialect, is_cut_short: bool) -> Dialect:
    """Return the dialect with its quoting. `text` is whole lines, from the header on."""
    if _may_have_escapes(text, dialect):
        escaped = dialect._replace(has_escapes=True)
        if dialect.quoting == "none" or b'"' not in text:
            return escaped
        if _seems_unquoted(text, escaped, []):
            return escaped._replace(quoting="none")
    if dialect.quoting == "none" or b'"' not in text or _is_plainly_quoted(text, dialect):
        return dialect
    faults = _faults(text, dialect, is_cut_short)
    escaped = dialect._replace(quoting="backslash")
    if rb"\"" in text and len(_faults(text, escaped, is_cut_short)) < len(faults):
        return escaped
    may_be_unquoted = faults or dialect.may_swallow_rows
    if may_be_unquoted and not dialect.is_declared and _seems_unquoted(text, dialect, faults):
        return dialect._replace(quoting="none")
    return dialect


def _may_have_escapes(text: bytes, dialect: Dialect) -> bool:
    if dialect.delimiter != b"\t" or dialect.is_declared or b"\\" not in text:
        return False
    if not re.fullmatch(_ONLY_ESCAPES, text):
        return False
    return dialect.quoting == "none" or re.search(_SURE_ESCAPE, text) is not None


def _is_plainly_quoted(text: bytes, dialect: Dialect) -> bool:
    """Whether every quote belongs to a cell that is wholly quoted, as in most files."""
    if len(dialect.delimiter) == 1 and len(pieces := text.split(b'"')) % 2:
        # With each quoted cell cut down to one quote, a count tells sooner than `re` does.
        rest = b'"'.join(pieces[::2]).replace(b'""', b'"')
        rest = b"\n" + rest.translate(bytes.maketrans(dialect.delimiter + b"\r", b"\n\n"))
        if rest.count(b'"') == rest.count(b'\n"') == rest.count(b'"\n'):
            return True
    syntax = syntax_of(dialect)
    cell = rb'(?:(?<=%s)|(?<![^\r\n]))"%s%s' % (syntax.mark, syntax.inside, syntax.closing)
    return re.fullmatch(rb'[^"]*+(?:%s[^"]*+)*+' % cell, text) is not None


def _faults(text: bytes, dialect: Dialect, is_cut_short: bool) -> list[bytes]:
    """Return the first line of each of the first rows whose quotes make them invalid."""
    syntax = syntax_of(dialect)
    quoted = syntax.quote + syntax.inside + syntax.closing
    cell = rb"(?>%s|(?!%s)%s)" % (quoted, syntax.quote, syntax.plain)
    row = rb"%s(?:%s%s){0,%d}+" % (cell, syntax.mark, cell, dialect.width - 1)
    valid = re.compile(rb'(?:[^"\r\n]*+[\r\n]|(?>%s|%s)[\r\n])*+' % (syntax.comment, row))
    faults: list[bytes] = []
    end = 0
    while len(faults) < _MOST_FAULTS and (start := end_of(valid, text, end)) < len(text):
        opening = syntax.opening(text, end_of(syntax.row, text, start))
        is_open = opening is not None and syntax.next_run(text, opening + 1) == len(text)
        if is_cut_short and is_open and (len(text) - start < REACH or dialect.width == 1):
            break  # The cell may well be closed after the end of this text.
        end = end_of(_LINE, text, start)
        faults.append(text[start:end])
    return faults


def _seems_unquoted(text: bytes, dialect: Dialect, faults: list[bytes]) -> bool:
    """Whether the quotes are better read as plain text than as a writer's, with some damage."""
    syntax = syntax_of(dialect)
    lines = text.splitlines()
    with_quotes = [line for line in lines if b'"' in line and not syntax.is_comment(line)]
    if {line.count(dialect.delimiter) + 1 for line in with_quotes} != {dialect.width}:
        return False
    is_quoted = re.compile(rb'%s%s" *' % (syntax.quote, syntax.inside)).fullmatch
    quoted = [[*filter(is_quoted, line.split(dialect.delimiter))] for line in with_quotes]
    if not dialect.has_escapes and (dialect.delimiter != b"\t" or dialect.width == 1):
        # A quote that is merely left open is more likely damage here.
        has_text_after = any(
            end_of(syntax.row, line, 0) == len(line.rstrip(b"\r\n")) for line in faults
        )
        return has_text_after and not any(quoted)
    # A writer that quotes would have quoted every cell that has a quote.
    has_bare = sum(line.count(b'"') for line in with_quotes) > 2 * sum(map(len, quoted))
    has_pairs = any(b'"' in cell.strip()[1:-1] for cells in quoted for cell in cells)
    is_header_quoted = b'"' in lines[0] and quoted[0]
    are_few = 2 * sum(map(bool, quoted)) <= len(lines)
    return (
        (dialect.has_escapes or (has_bare and are_few)) and not has_pairs and not is_header_quoted
    )
