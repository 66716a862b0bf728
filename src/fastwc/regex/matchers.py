"""The three native ways to match a pattern. Each makes a finder for the alphabet as it stands."""

import re
from typing import TypeAlias

from _fastwc.cut.scan import Kernel
from _fastwc.regex.finder import Finder, SearchError
from fastwc.base.tuples import NamedTuple
from fastwc.regex import analysis
from fastwc.regex.alphabet import Alphabet
from fastwc.regex.literals import Phrases, needed_phrases
from fastwc.regex.translation import translate
from fastwc.regex.tree import Atom, Node

# Long runs of a pattern's characters are rare if those include none of these.
_IN_WORDS = b" nost"
_DIGITS = frozenset(b"0123456789")
_SHORTEST_RUN, _LONG_RUN = 3, 64  # A pattern's least length counts only up to the second.


class ClassRuns(NamedTuple):
    atom: Atom
    min_length: int

    def describe(self) -> str:
        return "the kernel, as runs of one class"

    def atoms(self) -> frozenset[Atom]:
        return frozenset([self.atom])

    def finder(self, kernel: Kernel, alphabet: Alphabet) -> Finder:
        from _fastwc.regex.classruns import RunFinder

        return RunFinder(kernel, alphabet.ranges(self.atom), self.min_length)

    def gap(self) -> re.Pattern[bytes]:
        """Return a pattern for the bytes of UTF-8 that are sure to lie between runs."""
        members = Alphabet([self.atom]).members(self.atom)
        return re.compile(rb"[^%s\x80-\xff]" % re.escape(members))


class PhraseSearch(NamedTuple):
    phrases: Phrases
    word: Atom | None = None  # what boundaries go by, if there are any
    boundary_before: bool = False
    boundary_after: bool = False

    def describe(self) -> str:
        count = len(self.phrases.texts)
        return "a search for one phrase" if count == 1 else f"a search for {count:,} phrases"

    def atoms(self) -> frozenset[Atom]:
        """A search has no atoms if the text can be searched as it is."""
        if self._takes_utf8:
            return frozenset()
        atoms = frozenset(self._atoms_by_character().values())
        return atoms | {self.word} if self.word else atoms

    def finder(self, kernel: Kernel, alphabet: Alphabet) -> Finder:
        from _fastwc.regex.phrases import PhraseFinder

        if self._takes_utf8:
            texts = [text for text in self.phrases.texts if "\n" not in text and "\r" not in text]
            return PhraseFinder(kernel, [text.encode() for text in texts])
        word_bytes = alphabet.members(self.word) if self.word else b""
        return PhraseFinder(
            kernel,
            self._spelt_in(alphabet),
            self.phrases.ignore_case,
            word_bytes,
            self.boundary_before,
            self.boundary_after,
        )

    @property
    def is_plain_ascii(self) -> bool:
        return self._takes_utf8 and all(map(str.isascii, self.phrases.texts))

    @property
    def _takes_utf8(self) -> bool:
        return self.phrases.match_as_bytes and not self.word

    def _atoms_by_character(self) -> dict[str, Atom]:
        characters = set("".join(self.phrases.texts))
        return {character: Atom.of(character, self.phrases.flags) for character in characters}

    def _spelt_in(self, alphabet: Alphabet) -> list[bytes]:
        """Leave out the phrases with a character that the alphabet has not met."""
        spelling: dict[int, int] = {}
        absent: set[str] = set()
        for character, atom in self._atoms_by_character().items():
            members = alphabet.members(atom)
            if not members:
                absent.add(character)
                continue
            byte = members[:1]
            cases = {*byte.lower(), *byte.upper()} if self.phrases.ignore_case else {*byte}
            if cases != set(members):
                raise SearchError(f"the cases of {character!r} are not all of one kind")
            spelling[ord(character)] = members[0]
        texts = filter(absent.isdisjoint, self.phrases.texts)
        return [text.translate(spelling).encode("latin-1") for text in texts]


class Pcre2(NamedTuple):
    tree: Node
    matches_empty: bool
    crosses_lines: bool = False  # whether it searches a value, which may have several lines

    def describe(self) -> str:
        return f"PCRE2 {pcre2_version()}"

    def atoms(self) -> frozenset[Atom]:
        return analysis.atoms_of(self.tree)

    def finder(self, kernel: Kernel, alphabet: Alphabet) -> Finder:
        from _fastwc.regex.pcre2 import Pcre2Finder

        pattern = translate(self.tree, alphabet).encode()
        finder = Pcre2Finder(kernel, pattern, self.matches_empty, self.crosses_lines)
        return finder if self.matches_empty else self._within_runs(finder, kernel, alphabet)

    def _within_runs(self, finder: Finder, kernel: Kernel, alphabet: Alphabet) -> Finder:
        """PCRE2 would try a pattern for addresses, times or ids anew at each digit of the text."""
        if analysis.looks_around(self.tree):  # It may need text beyond a run, or before a match.
            return finder
        atoms = analysis.atoms_of(self.tree, with_boundaries=False)
        members = set(b"".join(map(alphabet.members, atoms)))
        least = min(analysis.least_length(self.tree), _LONG_RUN)
        if least < _SHORTEST_RUN or not members >= _DIGITS or not members.isdisjoint(_IN_WORDS):
            return finder
        from _fastwc.regex.classruns import WithinRuns

        phrases, needed = needed_phrases(self.tree), b""
        if phrases and len(phrases.texts) == 1:
            needed = alphabet.members(Atom.of(phrases.texts[0][0], phrases.flags))
        byte = needed[0] if len(needed) == 1 else -1
        return WithinRuns(kernel, alphabet.ranges(*atoms), least, byte, finder)


Matcher: TypeAlias = ClassRuns | PhraseSearch | Pcre2


def alphabet_of(matcher: Matcher) -> Alphabet:
    return Alphabet(matcher.atoms(), isinstance(matcher, Pcre2) and matcher.crosses_lines)


def pcre2_version() -> str | None:
    """Return the version of PCRE2, or None if fastwc was built without it."""
    try:
        from _fastwc.regex.pcre2 import VERSION
    except ImportError:
        return None
    return VERSION
