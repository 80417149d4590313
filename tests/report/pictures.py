"""Small images to compare."""

import io

from PIL import Image


def picture(size=(100, 50), colour="white", patch=None, ink="black", mode="RGB"):
    image = Image.new(mode, size, colour)
    if patch:
        image.paste(ink, patch)
    return image


def saved(image, kind="PNG", **options):
    file = io.BytesIO()
    image.save(file, kind, **options)
    return file.getvalue()


def png(*args, **options):
    return saved(picture(*args, **options))


def screenshot(locator):
    return Image.open(io.BytesIO(locator.screenshot())).convert("RGB")


def colour_at(locator, across):
    """The colour that the browser shows half way down an element."""
    image = screenshot(locator)
    return image.getpixel((int(image.width * across), image.height // 2))


def dotted(size, corners, side=6):
    """A white PNG with a small black square at each of these corners."""
    image = picture(size)
    for x, y in corners:
        image.paste("black", (x, y, x + side, y + side))
    return saved(image)
