"""Two selectors into one list pair element by element.

A reader *unnests* such a list: it gives a row for each element, with the values from outside the
list beside it. If only conditions go into the list, its record must still count once. So the rows
that stand for one record have the same value in the column `ORIGIN`, and follow each other, and
all but the first that passes are dropped.
"""

from collections import Counter
from collections.abc import Hashable, Sequence
from typing import TypeVar

from fastwc.inputs.context import ReadSpec

Place = TypeVar("Place", bound=Hashable)

ORIGIN = "\0origin"  # the key of that column, which is absent in a row that needs none


def shared_places(passed: Sequence[set[Place]], spec: ReadSpec) -> dict[Place, bool]:
    """Return the places that several selectors go through, and so where lists are unnested.

    `passed` has the places on the way of each of `spec.all_selectors`. Each that is returned tells
    whether its elements are records of their own, since not only conditions go there.
    """
    given, tested = passed[: len(spec.selectors)], passed[len(spec.selectors) :]
    of_given = set[Place]().union(*given)
    if spec.gives_dicts:  # A dict keeps its lists whole.
        ways = [places - of_given for places in tested]
    else:  # The columns of text are read as one.
        texts = set[Place]().union(*given[: spec.text_columns])
        ways = [texts, *given[spec.text_columns :], *tested]
    counts = Counter(place for places in ways for place in places)
    return {place: place in of_given for place, count in counts.items() if count > 1}
