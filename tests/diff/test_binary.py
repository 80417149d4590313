import hashlib
import io
import random

import pytest

from golden_hooks.diff.binary import describe_binary
from golden_hooks.diff.delta import Delta
from golden_hooks.diff.excerpt import excerpt


def test_a_binary_file_is_shown_by_size_and_digest():
    digest = hashlib.sha256(b"\0ab").hexdigest()[:12]
    assert excerpt(Delta(b"\0ab", None)) == f"-binary, 3 bytes, sha256 {digest}"


@pytest.mark.parametrize(
    ("kind", "mode", "options"),
    [
        ("PNG", "RGB", {}),
        ("GIF", "RGB", {}),
        ("BMP", "RGB", {}),
        ("JPEG", "RGB", {}),
        ("JPEG", "RGB", {"progressive": True}),
        ("WebP", "RGB", {}),
        ("WebP", "RGBA", {}),
        ("WebP", "RGB", {"lossless": True}),
    ],
)
def test_an_image_is_shown_with_its_dimensions_and_a_damaged_one_never_raises(kind, mode, options):
    stream = io.BytesIO()
    pytest.importorskip("PIL.Image").new(mode, (300, 20)).save(stream, kind, **options)
    image = stream.getvalue()
    assert f"+{kind} image, 300x20, " in excerpt(Delta(None, image))
    chance = random.Random(1)
    for length in range(1, 200):
        damaged = bytearray(image[:length])
        damaged[chance.randrange(len(damaged))] = chance.randrange(256)
        assert "sha256" in describe_binary(bytes(damaged))
