"""The page's section of new expectations."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from markupsafe import Markup

from golden_hooks.findings import Report
from golden_hooks.report.additions import EXTENTS, Extent, NewValue, diff_command, introduction
from golden_hooks.report.page.cards import part, size_of
from golden_hooks.report.page.figures import Figure
from golden_hooks.report.views.image import ImageView, view

_FRAME = 2000
"""The bytes that the section needs besides its values, or a picture besides its file, at most."""


def additions_section(
    report: Report, values: Sequence[NewValue], room: int
) -> tuple[Markup, Markup]:
    """The section and the stylesheet that holds its pictures, together at most `room` bytes."""
    if not values:
        return Markup(), Markup()
    room -= _FRAME + size_of(diff_command(report))
    for extent in EXTENTS:
        items = list(_fitting_items(values, extent, room))
        if len(items) == len(values):
            break
    room -= size_of(*items)
    styles, bare = [], 0
    for at, value in enumerate(values[: len(items)]):
        image = None if value.addition.entry else view(value.addition.path, value.addition.delta)
        if not isinstance(image, ImageView):
            continue
        # Decode no image that cannot fit. Base64 makes it a third larger.
        if len(image.contents()[1] or b"") * 4 // 3 + _FRAME > room:
            bare += 1
            continue
        figure = Figure(image, f"-added{at}")
        item = part("addition", value, value.rows(extent), figure)
        styles.append(figure.stylesheet())
        room -= size_of(item, styles[-1]) - size_of(items[at])
        items[at] = item
    said = introduction(values)
    section = part("additions", items, len(values), bare, said, diff_command(report))
    return section, Markup("".join(styles))


def _fitting_items(values: Sequence[NewValue], extent: Extent, room: int) -> Iterator[Markup]:
    for value in values:
        item = part("addition", value, value.rows(extent), None)
        if (room := room - size_of(item)) < 0:
            return
        yield item
