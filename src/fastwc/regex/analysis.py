"""Facts about a pattern's tree, from which its route is chosen."""

from fastwc.regex.tree import (
    Alternation,
    Atom,
    Atomic,
    Boundary,
    Group,
    Lookaround,
    Node,
    Opaque,
    PlainText,
    Repeat,
    Series,
    items_of,
    series_of,
    walk,
)


def atoms_of(tree: Node, with_boundaries: bool = True) -> frozenset[Atom]:
    """Return every test that the pattern makes of a character."""
    atoms: set[Atom] = set()
    for node in walk(tree):
        match node:
            case Atom():
                atoms.add(node)
            case PlainText(text, flags):
                atoms.update(Atom.of(character, flags) for character in text)
            case Boundary(word) if with_boundaries:
                atoms.add(word)
    return frozenset(atoms)


def least_length(node: Node) -> int:
    """Return a number of characters that every match has."""
    match node:
        case Atom():
            return 1
        case PlainText(text):
            return len(text)
        case Series(items):
            return sum(map(least_length, items))
        case Alternation(items):
            return min(map(least_length, items))
        case Repeat(body, least):
            return least * least_length(body)
        case Group(body) | Atomic(body):
            return least_length(body)
    return 0


def may_be_empty(node: Node) -> bool:
    return not least_length(node)


def without_optional_ends(tree: Node) -> Node:
    """Drop what cannot change whether a line has a match, such as `.*` at either end."""
    items = items_of(tree)
    while items and _is_optional(items[0]):
        items = items[1:]
    while items and _is_optional(items[-1]):
        items = items[:-1]
    return series_of(items)


def _is_optional(node: Node) -> bool:
    return isinstance(node, Repeat) and node.least == 0


def obstacle_to_pcre2(tree: Node) -> str | None:
    """Name the first thing that PCRE2 might match otherwise than `re`."""
    for node in walk(tree):
        match node:
            case Opaque(name):
                return name
            case Repeat(body) if _loops(node) and may_be_empty(body):
                return "a repeat of something that can be empty"
            case Repeat(body) if _loops(node) and _has_group(body):
                return "a wanted group in a repeat"
            case Atomic(Repeat(Atomic(body))) if _has_group(body):
                return "a wanted group in a repeat"
            case Lookaround(body) if _has_group(body):
                return "a wanted group in a lookaround"
            case Boundary(negative=True) if may_be_empty(tree):
                # Python 3.14 changed whether `\B` matches an empty text.
                return r"a \B that can meet an empty line"
    return None


def _loops(repeat: Repeat) -> bool:
    return repeat.most is None or repeat.most > 1


def _has_group(tree: Node) -> bool:
    return any(isinstance(node, Group) for node in walk(tree))


def has_nested_repeats(tree: Node) -> bool:
    """Tell whether an endless repeat can split the same text in many ways, as `(a+)+` does."""
    return any(
        isinstance(node, Repeat) and node.most is None and _may_be_one_repeat(node.body)
        for node in walk(tree)
    )


def _may_be_one_repeat(node: Node) -> bool:
    match node:
        case Repeat(body, _, most):
            return most is None or _may_be_one_repeat(body)
        case Group(body):
            return _may_be_one_repeat(body)
        case Alternation(items):
            return any(map(_may_be_one_repeat, items))
        case Series(items):
            needed = [item for item in items if not _is_optional(item)]
            return len(needed) <= 1 and any(map(_may_be_one_repeat, needed or items))
    return False


def looks_around(tree: Node) -> bool:
    return any(isinstance(node, Lookaround) for node in walk(tree))


def inside_boundaries(tree: Node) -> tuple[Node, Atom | None, Atom | None]:
    r"""Take `\b` off both ends. Return the rest, and the word class of each `\b` that was there."""
    items, before, after = items_of(tree), None, None
    if items and isinstance(first := items[0], Boundary) and not first.negative:
        before, items = first.word, items[1:]
    if items and isinstance(last := items[-1], Boundary) and not last.negative:
        after, items = last.word, items[:-1]
    return series_of(items), before, after


def as_class_run(tree: Node) -> tuple[Atom, int] | None:
    r"""Return the class and the least length, if the matches are whole runs of one class.

    Such patterns are `\d+`, `[a-z]{3,}` and `\b\w\w+\b`.
    """
    inner, *boundaries = inside_boundaries(tree)
    items = items_of(inner)
    # At the pattern's end nothing can force backtracking, so an atomic group changes nothing.
    if items and isinstance(items[-1], Atomic):
        items = (*items[:-1], items[-1].body)
    match items:
        case (*before, Repeat(Atom() as atom, least, None, lazy=False)):
            # A run of word characters has a boundary at each end already.
            if all(item == atom for item in (*before, *filter(None, boundaries))):
                return atom, max(len(before) + least, 1)
    return None
