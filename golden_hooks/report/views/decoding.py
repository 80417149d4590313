"""The text that views find inside one file, for code that handles a single side of a change."""

from __future__ import annotations

from golden_hooks.report.views.table import JSON_DATA_URL, archive_format


def decoded(data: bytes) -> tuple[bytes, str | None]:
    """An archive's contents, or text with its source maps decoded, and a note that says so.

    Anything else is returned as it is.
    """
    if name := archive_format(data):
        from golden_hooks.report.views.archive import UNPACKED
        from golden_hooks.report.views.unpacking import NotUnpackedError, unpacked

        try:
            return unpacked(data), UNPACKED
        except NotUnpackedError as error:
            return data, f"not unpacked: this {name} file {error}"
    if JSON_DATA_URL in data:
        from golden_hooks.report.views.source_maps import DECODED, with_decoded_maps

        if (text := with_decoded_maps(data)) != data:
            return text, DECODED
    return data, None
