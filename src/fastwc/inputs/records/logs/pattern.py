"""`--parse`: each line that matches is a record, with the named groups as its columns."""

from __future__ import annotations

import re
from collections.abc import Sequence
from typing import TYPE_CHECKING

from fastwc.inputs.context import ReadSpec
from fastwc.inputs.records.grammar import Grammar, NativeParser
from fastwc.inputs.records.layouts import Layout, Reader
from fastwc.inputs.records.rejections import NoMatch
from fastwc.inputs.records.values.types import Row
from fastwc.tokens.text import decode, encode

if TYPE_CHECKING:
    from _fastwc.cut.scan import Kernel


class PatternGrammar(Grammar):
    def __init__(self, pattern: str, names: Sequence[str]) -> None:
        self._pattern, self._names = re.compile(pattern), names

    def rows(self, text: bytes) -> list[Row]:
        if not (match := self._pattern.search(decode(text).removeprefix("\ufeff"))):
            if text.strip():
                raise NoMatch
            return []
        groups = [match[name] for name in self._names]
        return [[None if group is None else encode(group) for group in groups]]

    def native_parser(self, kernel: Kernel) -> NativeParser:
        from fastwc.regex.columns import GroupParser

        groups = [self._pattern.groupindex[name] for name in self._names]
        return GroupParser(self._pattern.pattern, groups, kernel)


class PatternReader(Reader):
    def fixed_layout(self, name: str, spec: ReadSpec) -> Layout:
        return self.with_columns((*re.compile(spec.selection.parse or "").groupindex,), name, spec)

    def grammar(self, names: list[str], spec: ReadSpec) -> Grammar:
        return PatternGrammar(spec.selection.parse or "", names)
