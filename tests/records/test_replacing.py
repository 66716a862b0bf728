"""A value is replaced whole, even if it has several lines."""

import json
import re
from collections import Counter

import pytest
from routes import every_kernel, ignoring_warnings

import fastwc


@every_kernel
@pytest.mark.parametrize("replace", [(r"\d+", "N"), (r"^a", "b"), (r"\s+", ""), (r"(?s).+", "")])
@ignoring_warnings
def test_a_value_with_line_ends_stays_one_token(write, kernel, replace):
    values = ["a 1\na 22", "a 1\r", "a 333", "a 4\r\na 5", "\n"] * 3
    path = write("\n".join(json.dumps({"note": value}) for value in values))
    expected = Counter(filter(None, (re.sub(*replace, value) for value in values)))
    assert fastwc.count(path, field="note", replace=replace, kernel=kernel) == expected
