"""The review page of a blanket update of plots, against only decoding its images."""

from __future__ import annotations

import io
import random
import subprocess
import sys
from collections.abc import Iterator
from pathlib import Path

from PIL import Image, ImageDraw

from benchmarks.measure import VERIFY, Job, Row, measure

_PLOTS = 300
_DECODE = """
import pathlib, sys
from PIL import Image
for path in pathlib.Path(sys.argv[1]).iterdir():
    Image.open(path).load()
"""


def image_page(scratch: Path) -> Iterator[Row]:
    repo, both = scratch / "plots", scratch / "both-sides"
    for folder in (repo, both):
        folder.mkdir()
    git = ("git", "-C", repo, "-c", "user.name=a", "-c", "user.email=a@example.invalid")
    subprocess.run((*git, "init", "-q"), check=True)
    for margin in (40, 44):
        for number in range(_PLOTS):
            data = plot(number, margin)
            (repo / f"{number}.png").write_bytes(data)
            (both / f"{number}-{margin}.png").write_bytes(data)
        subprocess.run((*git, "add", "-A"), check=True)
        subprocess.run((*git, "commit", "-qm", "plots"), check=True)
    options = ("--base", "HEAD^", "--guard", "*.png", "--format", "html")
    page, decoding = measure(
        Job((*VERIFY, *options), repo, exit_code=1),
        Job((sys.executable, "-c", _DECODE, both), repo),
        rounds=3,
    )
    work = f"the page for {_PLOTS} changed 640x480 plots: {page}"
    yield Row(work, f"decoding them: {decoding}", page.seconds / decoding.seconds, 2)


def plot(seed: int, margin: int, height: int = 480) -> bytes:
    chance = random.Random(seed)
    image = Image.new("RGBA", (640, height), "white")
    draw = ImageDraw.Draw(image)
    draw.rectangle((margin, 10, 630, height - margin), "#ebebeb")
    for x in range(margin, 630, 60):
        draw.line((x, 10, x, height - margin), "white")
        draw.text((x, height + 5 - margin), str(x - margin), "#444")
    for _ in range(150):
        x, y = chance.randrange(570) + margin, chance.randrange(10, height - 60)
        draw.ellipse((x, y, x + 7, y + 7), f"hsl({chance.randrange(360)},60%,50%)")
    file = io.BytesIO()
    image.save(file, "PNG")
    return file.getvalue()


GROUPS = (image_page,)
