"""What a count should be, worked out slowly and with no code of fastwc's.

Options have the names of `fastwc.count`, in one spelling each: `grep`, `exclude_lines` and
`replace` are lists, `field` and `group` are text, and `stop_words` is a collection.
"""

import json
import re
import unicodedata
from collections import Counter

import regex


def count(*inputs, k=None, min_count=1, **options):
    """Return the ranked `(token, count)` pairs of some files' bytes."""
    counter = Counter(token for data in inputs for token in tokens_of(data, **options))
    return [pair for pair in ranked(counter) if pair[1] >= min_count][:k]


def stats(*inputs, encoding=None, column=None, strip_ansi=False, **options):
    counts = [n for _, n in count(*inputs, encoding=encoding, column=column, **options)]
    return {
        "bytes": sum(map(len, inputs)),
        "lines": sum(len(text_lines(data, encoding, column)) for data in inputs),
        "tokens": sum(counts),
        "distinct": len(counts),
        "hapaxes": counts.count(1),
    }


def in_block(data, **options):
    """Count as the kernels do: tokens are bytes, and a BOM is a character like any other."""
    return Counter(map(to_bytes, tokens_of("\ufeff".encode() + data, **options)))


def ranked(counter):
    return sorted(counter.items(), key=lambda pair: (-pair[1], to_bytes(pair[0])))


def to_bytes(text):
    return text if isinstance(text, bytes) else text.encode("utf-8", "surrogateescape")


def to_text(data):
    return data.decode("utf-8", "surrogateescape")


def tokens_of(data, encoding=None, column=None, grep=(), exclude_lines=(), ngram=1, **rule):
    assert not rule.pop("strip_ansi", False), "the oracle counts the bytes as they are"
    if column is not None and ngram > 1 and not grep and not exclude_lines:
        for record in filter(str.strip, text_lines(data, encoding)):
            text = "\n".join(values(parse_record(record), column))
            yield from ngrams([t for line in lines(text) for t in line_tokens(line, **rule)], ngram)
        return
    for line in text_lines(data, encoding, column):
        wanted = all(re.search(pattern, line) for pattern in grep)
        if wanted and not any(re.search(pattern, line) for pattern in exclude_lines):
            yield from ngrams(line_tokens(line, **rule), ngram)


def ngrams(tokens, n):
    windows = (tokens[start : start + n] for start in range(len(tokens) - n + 1))
    return [" ".join(window) for window in windows if None not in window]


def text_lines(data, encoding=None, column=None):
    text = data.decode(encoding or "utf-8", "surrogateescape").removeprefix("\ufeff")
    if column is not None:
        records = [parse_record(line) for line in lines(text) if line.strip()]
        text = "".join(f"{value}\n" for record in records for value in values(record, column))
    return lines(text)


def lines(text):
    *ended, unended = re.split("\r\n|\r|\n", text)
    return [*ended, unended] if unended else ended


def parse_record(line):
    """Numbers keep the text that they were written with."""
    return json.loads(line, parse_int=str, parse_float=str, parse_constant=str)


def values(record, column):
    """Return the text of each value at a dotted name. Longer keys are tried first."""
    return [text for found in _found(record, column.split(".")) for text in _texts(found)]


def _found(node, path):
    if not path:
        return [node]
    if isinstance(node, list):
        return [found for element in node for found in _found(element, path)]
    for length in range(len(path), 0, -1) if isinstance(node, dict) else ():
        key = ".".join(path[:length])
        if key in node and (found := _found(node[key], path[length:])):
            return found
    return []


def _texts(value):
    if isinstance(value, list):
        return [text for element in value for text in _texts(element)]
    if isinstance(value, dict):
        raise ValueError("an object has no text")
    return [] if value is None else [value if isinstance(value, str) else json.dumps(value)]


def line_tokens(
    line, replace=(), mask=False, lower=False, fold=False, stop_words=(), min_length=0, **cut
):
    """Return a line's tokens in order, with None for each one that is dropped."""
    stopped = {_normalised(word.strip(), cut.get("tokens")) for word in stop_words}
    case = folded if fold else str.lower if lower else str
    stopped = {case(word) for word in stopped} - {""}
    found = []
    for original in cut_line(line, **cut):
        token = original
        for pattern, text in replace:
            token = re.sub(pattern, text, token)
        token = to_text(to_bytes(token))  # A token is its bytes.
        token = case(masked(token) if mask else token)
        dropped = (original and not token) or token in stopped or len(token) < min_length
        found.append(None if dropped else token)
    return found


def masked(token):
    kept, word, path, query = "", "", "", ""
    for at, sign in enumerate(token):
        rest, opened = token[at + 1 :], sum(map(query.count, "([")) - sum(map(query.count, ")]"))
        if sign.isspace() or sign == '"':
            word = path = query = ""
        elif query and ((sign in ")]" and not opened) or (sign == "'" and word.count("'") % 2)):
            path = query = ""
        may_start = sign == "?" and rest[:1].strip().strip('"')
        if query or (may_start and ("/" in path or re.match(r"[\w.%-]+=", rest, re.ASCII))):
            query += sign
        else:
            kept, word, path = kept + sign, word + sign, path + sign
    pieces = re.split(r"""([\s/=,;()\[\]"'])""", kept)
    stays = [not re.search("[0-9]", piece) or piece[:-1].isalpha() for piece in pieces]
    return "".join(piece if stay else "*" for piece, stay in zip(pieces, stays, strict=True))


def folded(token):
    """NFKC_Casefold. tests/tokens/test_folding.py holds this to Unicode's own table."""
    for _ in range(3):
        token = regex.sub(r"\p{Default_Ignorable_Code_Point}", "", token)
        token = "".join(unicodedata.normalize("NFKC", c.casefold()) for c in token)
    return to_text(to_bytes(unicodedata.normalize("NFC", token)))


def cut_line(
    line, tokens="space", field=None, delimiter=None, quoted=False, pattern=None, group="0"
):
    if field is not None:
        return picked_fields(line, field, delimiter, quoted)
    if pattern is not None:
        matches = [match for match in re.finditer(pattern, line) if match[0]]
        joined = [" ".join(m[int(n)] or "" for n in group.split(",")) for m in matches]
        return [token for token in joined if token]
    if tokens == "lines":
        return [line] if line else []
    cut = {"space": lambda span: [span], "words": words, "graphemes": graphemes}[tokens]
    return [token for span in line.split() for token in cut(span)]


def words(span):
    pieces = _segments(_normalised(span, "words"), lambda text: regex.split(r"(?wV1)\b", text))
    return [piece for piece in pieces if regex.search(r"[\p{L}\p{N}]", piece)]


def graphemes(span):
    return _segments(_normalised(span, "graphemes"), lambda text: regex.findall(r"\X", text))


def _normalised(text, tokens):
    if tokens == "words":
        text = regex.sub(r"(?<![\udc80-\udcff])[\xad\p{Bidi_Control}]", "", text)
        text = re.sub("[\ufb00-\ufb06]", lambda ligature: ligature[0].casefold(), text)
    text = unicodedata.normalize("NFC", text) if tokens in ("words", "graphemes") else text
    return text.replace("’", "'") if tokens == "words" else text


def _segments(span, segment):
    """A stray byte is no character, so nothing joins it."""
    stretches = re.findall("[\udc80-\udcff]|[^\udc80-\udcff]+", span)
    return [piece for stretch in stretches for piece in segment(stretch) if piece]


def picked_fields(line, field, delimiter, quoted):
    delimiter = delimiter and delimiter.replace(r"\t", "\t")
    fields, picked = split_fields(line, delimiter, quoted), []
    for item in field.split(","):
        first, dash, last = re.fullmatch(r"(-?\d+)(-?)(.*)", item).groups()
        ends = [int(first), int(last or -1) if dash else int(first)]
        first, last = (n if n > 0 else len(fields) + 1 + n for n in ends)
        if not 1 <= first <= last <= len(fields):
            return []
        picked += fields[first - 1 : last]
    return [(delimiter or " ").join(picked)]


def split_fields(line, delimiter, quoted):
    fields, rest = [], line if delimiter else line.lstrip(" \t")
    while rest:
        text = ""
        if quoted and rest[0] == '"':
            text, rest = _unquote(rest[1:])
        while rest and not rest.startswith(delimiter or (" ", "\t")):
            text, rest = text + rest[0], rest[1:]
        fields += [text, ""] if rest == delimiter else [text]
        rest = rest[len(delimiter) :] if delimiter else rest.lstrip(" \t")
    return fields


def _unquote(rest):
    """Return the text up to the closing quote or the line's end, and what follows."""
    text, pairs = "", {'""': '"', '\\"': '"', "\\\\": "\\\\"}
    while rest:
        if rest[:2] in pairs:
            text, rest = text + pairs[rest[:2]], rest[2:]
        elif rest[0] == '"':
            break
        else:
            text, rest = text + rest[0], rest[1:]
    return text, rest[1:]
