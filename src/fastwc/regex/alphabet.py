r"""One byte for each character, as far as one pattern can tell characters apart.

Two characters are of one *kind* if each atom of the pattern matches both or neither. ASCII stands
for itself. Any other character has a stand-in: an ASCII character of its kind if there is one,
and else a byte from 0x80 up. To `\w+`, `é` is just another `0`.

`re` is asked what each atom matches, so classes and case mean what they mean to Python.
"""

from collections.abc import Iterable

from _fastwc.regex.finder import SearchError
from fastwc.regex.tree import Atom

UNUSED_BYTE = 0xFF  # stands for no character

_ASCII = "".join(map(chr, range(0x80)))
_ASCII_IN_LINES = _ASCII.replace("\r", "").replace("\n", "")


class Alphabet:
    def __init__(self, atoms: Iterable[Atom], has_line_ends: bool = False) -> None:
        self.has_line_ends = has_line_ends  # whether CR and LF are characters, as in a value
        ascii = _ASCII if has_line_ends else _ASCII_IN_LINES
        self.size = 0x80  # The size grows with each kind of character that ASCII lacks.
        self._patterns = {atom: atom.compile() for atom in atoms}
        self._members = {
            atom: bytearray("".join(pattern.findall(ascii)), "ascii")
            for atom, pattern in self._patterns.items()
        }
        self._stand_ins: dict[tuple[Atom, ...], int] = {}

    def members(self, atom: Atom) -> bytes:
        """Return the bytes that an atom matches, in ascending order."""
        return bytes(self._members[atom])

    def ranges(self, *atoms: Atom) -> list[tuple[int, int]]:
        """Return the atoms' bytes as (lowest, highest) pairs, each on one side of 0x80."""
        ranges: list[tuple[int, int]] = []
        for byte in sorted({byte for atom in atoms for byte in self._members[atom]}):
            if ranges and ranges[-1][1] == byte - 1 and byte != 0x80:
                ranges[-1] = ranges[-1][0], byte
            else:
                ranges.append((byte, byte))
        return ranges

    def stand_in(self, character: str) -> int:
        """Return the byte for a character beyond ASCII, which is never zero."""
        if not self._stand_ins:
            self._stand_ins = {self._kind_of(other): ord(other) for other in _ASCII_IN_LINES[1:]}
        kind = self._kind_of(character)
        if kind not in self._stand_ins:
            if self.size == UNUSED_BYTE:
                raise SearchError("the pattern tells too many characters apart")
            self._stand_ins[kind] = self.size
            for atom in kind:
                self._members[atom].append(self.size)
            self.size += 1
        return self._stand_ins[kind]

    def _kind_of(self, character: str) -> tuple[Atom, ...]:
        return tuple(atom for atom, pattern in self._patterns.items() if pattern.match(character))
