"""The columns that `key=value` folders give to records of any format, as Hive and Spark mean."""

import re
import unicodedata
from collections.abc import Iterable
from typing import Any

from fastwc.inputs.records.batch import Batch
from fastwc.inputs.records.binding import known_spelling
from fastwc.inputs.records.parts import RecordPart
from fastwc.inputs.records.values.types import text_bytes

_NULL = "__HIVE_DEFAULT_PARTITION__"


def folder_columns(name: str) -> dict[str, str | None]:
    """Return the columns of the folders in a file's name.

    >>> folder_columns("logs/day=1/city=New%20York/a=b.csv")
    {'day': '1', 'city': 'New York'}
    """
    if "=" not in name:
        return {}
    from urllib.parse import unquote

    return {
        unquote(key): None if value == _NULL else unquote(value, errors="surrogateescape")
        for key, value in re.findall(r"(?:^|(?<=/))([^/=]+)=([^/]*)/", name)
    }


class Partition:
    """What its folders add to one part of a file. A column of the file's own comes first."""

    def __init__(self, name: str, part: RecordPart) -> None:
        self._spec = part.spec
        self._folders = {k: v for k, v in folder_columns(name).items() if k not in part.columns}
        self.columns = [*part.columns, *self._folders]
        self.values: dict[int, str | None] = {}  # by the number of the selector that names each
        for number, selector in enumerate(part.spec.all_selectors if self._folders else ()):
            for key, characters in known_spelling(selector, self.columns):
                if key in self._folders:
                    text = self._folders[key]
                    if text and not part.spec.gives_dicts:  # A token or a group is composed.
                        text = unicodedata.normalize("NFC", text)
                    self.values[number] = text[slice(*characters)] if text and characters else text

    def fill(self, batch: Batch) -> None:
        """Fill in a batch that has a column for each selector."""
        for number, text in self.values.items():
            if text is not None and not self._spec.keeps_type(number):
                import pyarrow as pa

                from fastwc.inputs.records.arrow.arrays import binary_array

                texts = pa.repeat(binary_array([text_bytes(text)])[0], len(batch))
                self._spec.scanner.records.fill_column(batch, number, texts, None, False)

    def add_to(self, records: Iterable[dict[str, Any]], has_all: bool) -> Iterable[dict[str, Any]]:
        """Give dicts the folders' columns: all of them if `has_all`, or else those named."""
        selectors = enumerate(self._spec.selectors)
        named = {each.text: self.values[n] for n, each in selectors if n in self.values}
        if has_all and self._folders:  # A record's own value is written over the folder's.
            return ({**record, **self._folders, **record} for record in records)
        return (record | named for record in records) if named else records
