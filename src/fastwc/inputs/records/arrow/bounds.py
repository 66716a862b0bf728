"""A first test of a condition, on the numbers that a table stores.

Both sides are rounded to doubles, which never reverses an order. So no row that passes is lost, and
the exact test follows for those that are left.
"""

from __future__ import annotations

from typing import Any

import numpy as np
import pyarrow as pa

from fastwc.inputs.records.arrow import arrays
from fastwc.inputs.records.values.numbers import PLACES, scaled
from fastwc.inputs.records.where.comparison import Comparison


def may_pass(amounts: arrays.Amounts, comparison: Comparison) -> Any:
    """Return a boolean for each row, or None if this test cannot tell. A null may be either."""
    array, places, zone = amounts
    if comparison.texts or comparison.operator.startswith("!") or isinstance(zone, str):
        return None
    if places is None:
        operands = [*map(float, comparison.numbers)]
    else:
        counts = [*map(scaled, comparison.numbers)]
        shift, unit = (zone or 0) * 10**PLACES, 10 ** (PLACES - places)
        operands = [(count + shift) / unit for count in counts if count is not None]
    if not operands or len(operands) < len(comparison.numbers):
        return None
    values = arrays.slots(array, np.float64 if pa.types.is_floating(array.type) else np.int64)
    if comparison.operator == "=":
        return np.isin(values, operands)
    return values <= operands[0] if "<" in comparison.operator else values >= operands[0]
