"""Fonts for the tokens in a plot. Matplotlib's own has no Chinese, Hindi or Thai."""

from __future__ import annotations

from collections.abc import Sequence

from matplotlib import font_manager, rcParams


def drawable(labels: Sequence[str]) -> tuple[list[str], list[str]]:
    """Return the labels, and the font families that together can draw them.

    A character that no installed font has is escaped, since empty boxes all look alike.
    """
    families = list(rcParams["font.family"])
    missing = _lacking(families[0], set("".join(labels)))
    regular = {
        font.name
        for font in font_manager.fontManager.ttflist
        if font.style == "normal" and font.weight == 400 and "Last Resort" not in font.name
    }
    for family in sorted(regular, key=lambda name: ("Sans" not in name, name)):
        if missing and (still_missing := _lacking(family, missing)) != missing:
            families.append(family)
            missing = still_missing
    escapes = {ord(char): ascii(char)[1:-1] for char in missing}
    return [label.translate(escapes) for label in labels], families


def _lacking(family: str, characters: set[str]) -> set[str]:
    font = font_manager.get_font(
        font_manager.findfont(font_manager.FontProperties(family=[family]))
    )
    return {char for char in characters if not font.get_char_index(ord(char))}
