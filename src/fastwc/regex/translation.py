"""Writes a pattern's tree in PCRE2's syntax, over the bytes of an alphabet.

The result uses no flag and no Unicode feature of PCRE2. Unless the alphabet has line ends, no
class holds CR or LF, so a match stays within its line although a whole block is searched.
"""

from fastwc.regex.alphabet import UNUSED_BYTE, Alphabet
from fastwc.regex.tree import (
    Alternation,
    Atom,
    Atomic,
    Boundary,
    Group,
    LineEdge,
    Lookaround,
    Node,
    PlainText,
    Repeat,
    Series,
    is_one_character,
)

_ASCII_WORD = bytes(byte for byte in range(0x80) if chr(byte).isalnum() or chr(byte) == "_")
_EDGES_IN_VALUES = {
    LineEdge("start", "text"): r"\A",
    LineEdge("start", "each line"): r"(?<![^\n])",
    LineEdge("end", "text"): r"\z",
    LineEdge("end", "each line"): r"(?![^\n])",
    LineEdge("end", "last line"): r"(?=\n?\z)",
}


def translate(node: Node, alphabet: Alphabet) -> str:
    match node:
        case Atom():
            return _class(node, alphabet)
        case PlainText(text, flags):
            return "".join(_class(Atom.of(character, flags), alphabet) for character in text)
        case Series(items):
            return "".join(translate(item, alphabet) for item in items)
        case Alternation(items):
            return f"(?:{'|'.join(translate(item, alphabet) for item in items)})"
        case Repeat():
            return _repeat(node, alphabet)
        case Group(body):
            return f"({translate(body, alphabet)})"
        case Lookaround(body, behind, negative):
            opening = ("(?<" if behind else "(?") + ("!" if negative else "=")
            return f"{opening}{translate(body, alphabet)})"
        case Atomic(body):
            return f"(?>{translate(body, alphabet)})"
        case LineEdge() if alphabet.has_line_ends:
            return _EDGES_IN_VALUES[node]
        case LineEdge(side):
            return "^" if side == "start" else "$"
        case Boundary():
            return _boundary(node, alphabet)
    raise ValueError(f"PCRE2 cannot match {node}")


def _class(atom: Atom, alphabet: Alphabet) -> str:
    members = alphabet.members(atom) or bytes([UNUSED_BYTE])
    if len(members) == 1:
        return rf"\x{members[0]:02x}"
    ranges = (rf"\x{low:02x}-\x{high:02x}" for low, high in alphabet.ranges(atom))
    return f"[{''.join(ranges)}]"


def _repeat(repeat: Repeat, alphabet: Alphabet) -> str:
    body, least, most, lazy = repeat
    unit = translate(body, alphabet)
    if not is_one_character(body):
        unit = f"(?:{unit})"
    mode = "?" if lazy else ""
    if most is None:
        return f"{unit}{{{least},}}{mode}"
    if least == 0 and most > 1:
        # With {0,n}, PCRE2 10.47 loses matches, such as one of ` ?[bB][^a-z]{0,2}` in `cbbb`.
        return f"(?:{unit}{{1,{most}}}{mode})?{mode}"
    return f"{unit}{{{least},{most}}}{mode}"


def _boundary(boundary: Boundary, alphabet: Alphabet) -> str:
    if alphabet.members(boundary.word) == _ASCII_WORD:
        return r"\B" if boundary.negative else r"\b"
    word = _class(boundary.word, alphabet)
    if boundary.negative:
        return f"(?:(?<={word})(?={word})|(?<!{word})(?!{word}))"
    return f"(?:(?<={word})(?!{word})|(?<!{word})(?={word}))"
