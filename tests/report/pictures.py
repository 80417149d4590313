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
