"""What is said about a changed image."""

import importlib
import io
import struct
import zlib

import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image
from PIL.PngImagePlugin import PngImageFile

from golden_hooks.cli.output import FORMATS
from golden_hooks.diff.delta import Delta
from golden_hooks.git.lfs import pointer_to
from golden_hooks.report.formats import html, text
from golden_hooks.report.views.image_regions import REGION_LIMIT, Box, changed_regions
from golden_hooks.report.views.table import view_of
from tests.report.pictures import dotted, picture, png, saved
from tests.report.support import rewrite, verdict_of

HALF = (0, 0, 50, 50)
CLEAR = (0, 0, 0, 0)
REENCODED = "only re-encoded: no pixel changed"


def view(old, new, path="a.png"):
    return view_of(path, Delta(old, new))


def animation(*frames, kind="GIF", duration=100):
    return saved(frames[0], kind, save_all=True, append_images=frames[1:], duration=duration)


def claiming(width, height):
    data = png()
    header = b"IHDR" + struct.pack(">II", width, height) + data[24:29]
    return data[:12] + header + struct.pack(">I", zlib.crc32(header)) + data[33:]


@pytest.mark.parametrize(
    ("new", "account"),
    [
        (png(patch=HALF), "50% of pixels changed, at the left (50x50 from 0,0)"),
        (
            png(patch=(90, 45, 100, 50)),
            "1% of pixels changed, at the bottom right (10x5 from 90,45)",
        ),
        (png(colour="#fffffe"), "100% of pixels changed faintly, all over"),
        (png(colour="red", patch=(0, 0, 1, 1), ink="white"), "99% of pixels changed, all over"),
        (
            png((100, 100)),
            "resized from 100x50 to 100x100; "
            "50% of pixels changed, at the bottom (100x50 from 0,50)",
        ),
        (None, "an image of 100x50 was deleted"),
    ],
)
def test_the_account_gives_the_share_the_place_and_the_size(new, account):
    assert view(png(), new).account == account


def test_one_pixel_is_counted_and_drawn():
    found = view(png((200, 200)), png((200, 200), patch=(7, 9, 8, 10)))
    assert found.account == "1 pixel changed, at the top left (1x1 from 7,9)"
    mask = Image.open(io.BytesIO(found.change.pixels.mask)).convert("RGBA")
    assert (mask.size, mask.getpixel((0, 0))) == ((1, 1), (255, 0, 96, 255))


@pytest.mark.parametrize("kind", ["PNG", "JPEG", "GIF", "BMP", "WEBP"])
def test_the_content_decides_whatever_the_suffix(kind):
    old, new = (saved(picture(colour=colour), kind) for colour in ("red", "blue"))
    assert view(old, new, "a.snap").size == 1
    assert view(old, new, "a.snap").account == "100% of pixels changed, all over"
    assert view(b"\0a", b"\0b", "a.snap").kind == "text"


@pytest.mark.parametrize(
    "new",
    [
        saved(picture(patch=HALF), compress_level=0),
        saved(picture(patch=HALF).convert("P")),
        saved(picture(patch=HALF).convert("RGBA")),
        saved(picture(patch=HALF), "WEBP", lossless=True),
    ],
)
def test_the_same_pixels_are_only_reencoded(new):
    assert view(png(patch=HALF), new).triviality == REENCODED


def test_the_same_bytes_are_not_called_reencoded():
    assert view(png(), png()).triviality is None


def test_opacity_counts_and_the_colour_of_a_clear_pixel_does_not():
    def rgba(*colour):
        return png(colour=colour, mode="RGBA")

    assert view(rgba(255, 0, 0, 0), rgba(0, 0, 255, 0)).triviality == REENCODED
    assert view(rgba(0, 0, 0, 0), rgba(0, 0, 0, 255)).size == 1
    assert view(rgba(9, 0, 0, 1), rgba(8, 0, 0, 1)).size == 1
    palette = picture(patch=HALF).convert("P")
    assert view(saved(palette), saved(palette, transparency=0)).size == 0.5


def logo(background, ink="white", patch=(0, 0, 10, 50)):
    return png(colour=background, patch=patch, ink=ink, mode="RGBA")


@pytest.mark.parametrize(
    ("old", "new", "said"),
    [
        (logo(CLEAR, "red"), logo("white", "red"), "90% of pixels went from transparent to white"),
        (logo("#123456"), logo(CLEAR), "90% of pixels went from #123456 to transparent"),
        (
            logo(CLEAR),
            logo(CLEAR, patch=(5, 0, 20, 50)),
            "10% of pixels went from transparent to white; "
            "5% of pixels went from white to transparent",
        ),
        (logo(CLEAR, CLEAR), logo("red", patch=HALF), "went from transparent to coloured"),
        (logo(CLEAR), logo(CLEAR, "#ffffff80"), "10% of pixels changed in opacity"),
        (logo(CLEAR), logo(CLEAR, "red"), "; the image has transparency"),
        (logo(CLEAR), None, "an image of 100x50 with transparency was deleted"),
        (logo("black"), logo("black", "red"), "(10x50 from 0,0)"),
    ],
)
def test_transparency_is_said_in_words(old, new, said):
    assert view(old, new).account.endswith(said)


@pytest.mark.parametrize("name", FORMATS)
def test_every_format_says_that_transparency_was_lost(name):
    verdict = verdict_of(rewrite("a.png", logo(CLEAR), logo("white")))
    render = importlib.import_module(f"golden_hooks.report.formats.{name}").render
    assert "went from transparent to white" in render(verdict)


def test_changes_far_apart_are_named_one_by_one():
    corners = [(10, 10), (20, 14), (880, 20), (450, 480)]
    assert view(png((900, 500)), dotted((900, 500), corners)).account == (
        "0.032% of pixels changed, in 3 regions: at the top left (16x10 from 10,10), "
        "at the top right (6x6 from 880,20), at the bottom (6x6 from 450,480)"
    )


def test_past_the_limit_the_closest_changes_share_a_region():
    corners = [(10, y) for y in range(0, 600, 30)] + [(10, 990)]
    found = view(png((100, 1000)), dotted((100, 1000), corners))
    assert found.account.endswith("in 8 regions within 6x996 from 10,0")
    assert found.change.pixels.regions[-1] == (10, 990, 6, 6)


@given(st.sets(st.tuples(st.integers(0, 199), st.integers(0, 199)), min_size=1, max_size=30))
def test_every_changed_pixel_is_in_one_region_and_no_region_has_a_margin(points):
    distances = Image.new("L", (200, 200))
    for point in points:
        distances.putpixel(point, 1)
    regions = changed_regions(distances, Box.between(*distances.getbbox()))
    assert len(regions) <= REGION_LIMIT
    for box in regions:
        assert distances.crop(box.edges).getbbox() == (0, 0, box.width, box.height)
    for x, y in points:
        edges = (box.edges for box in regions)
        assert sum(x0 <= x < x1 and y0 <= y < y1 for x0, y0, x1, y1 in edges) == 1


def test_sixteen_bits_are_not_clipped_and_never_called_reencoded():
    def grey(level):
        return png(colour=level, mode="I;16")

    assert view(grey(1000), grey(40000)).size == 1
    fine = view(grey(1000), grey(1001))
    assert fine.account == "no pixel changed; only the upper 8 of 16 bits were compared"
    assert fine.triviality is None


@pytest.mark.parametrize("kind", ["GIF", "PNG"])
def test_every_frame_is_compared(kind):
    first, second = picture(), picture(colour="red")
    old = animation(first, second, kind=kind)
    later = animation(first, picture(colour="red", patch=HALF), kind=kind)
    assert view(old, later).account.endswith("(50x50 from 0,0), in 1 of 2 frames")
    assert "from 2 to 3" in view(old, animation(first, second, first, kind=kind)).account
    assert "timing" in view(old, animation(first, second, kind=kind, duration=500)).account


def test_what_changes_the_look_of_equal_pixels_is_no_reencoding():
    turned = Image.Exif()
    turned[0x0112] = 6
    assert "resized" in view(png(), saved(picture(), exif=turned)).account
    assert "colour profile" in view(png(), saved(picture(), icc_profile=b"other")).account


@pytest.mark.parametrize(
    ("new", "problem"),
    [
        (png(patch=HALF)[:70], "is damaged"),
        (b"", "is damaged"),
        (b"404 not found\n", "is damaged"),
        (claiming(7000, 7000), "has more than 40,000,000 pixels"),
        (claiming(100_000, 100_000), "has more than 40,000,000 pixels"),
        (pointer_to([b"x"]).as_bytes(), "is a Git LFS pointer whose content is not in this clone"),
    ],
)
def test_an_image_that_cannot_be_compared_is_said_to_be_so(new, problem):
    found = view(png(), new)
    assert (found.account, found.size) == (f"not compared: the new image {problem}", 1)
    assert f"This image {problem}." in html.render(verdict_of(rewrite("a.png", png(), new)))


def test_a_canvas_past_the_limit_is_not_made():
    assert view(png((9000, 1)), png((1, 9000))).account.startswith(
        "resized from 9000x1 to 1x9000; not compared"
    )


def test_lfs_content_comes_from_the_clone_if_it_is_intact(repo, monkeypatch):
    monkeypatch.chdir(repo.path)
    pointers = [pointer_to([data]) for data in (png(), png(patch=HALF))]

    def store(pointer, data):
        name = pointer.sha256
        repo.write(f".git/lfs/objects/{name[:2]}/{name[2:4]}/{name}", data)
        return view(*(pointer.as_bytes() for pointer in pointers)).account

    assert "the new image is a Git LFS pointer" in store(pointers[0], png())
    assert "the new image is a Git LFS pointer" in store(pointers[1], png(colour="red"))
    assert store(pointers[1], png(patch=HALF)).startswith("50% of pixels changed")


def test_each_image_is_decoded_once_for_all_formats(monkeypatch):
    verdict = verdict_of(rewrite("a.png", png(), png(patch=HALF)))
    decoded, real = [], PngImageFile.load_prepare
    monkeypatch.setattr(PngImageFile, "load_prepare", lambda png: decoded.append(png) or real(png))
    html.render(verdict)
    text.render(verdict)
    assert len(decoded) == 2
