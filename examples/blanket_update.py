"""A blanket update with one bug in it, as a review page: `python examples/blanket_update.py FILE`.

A shop renames "Tax" to "VAT" and regenerates its snapshots. One total also loses a digit.
"""

from __future__ import annotations

import io
import json
import subprocess
import sys
import tempfile
from pathlib import Path

from PIL import Image, ImageDraw

CITIES = """berlin lisbon oslo paris prague riga rome vienna athens dublin madrid warsaw bern sofia
zagreb tallinn vilnius helsinki brussels budapest valletta nicosia lyon porto"""
SALES = (52, 61, 58, 74, 69, 83, 91, 86, 97, 104, 99, 118)


def invoice(city: str, net: int, label: str, has_bug: bool) -> str:
    total = f"{net * 1.2 / (10 if has_bug else 1):.2f}"
    return (
        f"// Jest Snapshot v1\n\nexports[`invoice for {city.title()} 1`] = `\n"
        f"<dl>\n  <dt>Net</dt><dd>{net:.2f}</dd>\n  <dt>{label}</dt><dd>20%</dd>\n"
        f"  <dt>Total</dt><dd>{total}</dd>\n</dl>\n`;\n"
    )


def terminal(colour: int) -> str:
    return f"\x1b[32m✓\x1b[0m 24 invoices sent\n\x1b[1;{colour}m2 are overdue\x1b[0m\n"


def chart(sales: tuple[int, ...]) -> bytes:
    image = Image.new("RGB", (480, 144), "white")
    draw = ImageDraw.Draw(image)
    for y in range(20, 140, 30):
        draw.line((14, y, 466, y), "#e6e9ee")
    for month, value in enumerate(sales):
        draw.rounded_rectangle((22 + 37 * month, 138 - value, 48 + 37 * month, 138), 3, "#4c8dde")
    image.save(file := io.BytesIO(), "PNG")
    return file.getvalue()


def files(is_updated: bool) -> dict[str, bytes]:
    label = "VAT" if is_updated else "Tax"
    share = 0.1 + 0.2 if is_updated else 0.3
    texts = {
        ".golden/config.toml": '[guard]\npresets = ["jest"]\n',
        "src/labels.js": f'export const taxLabel = "{label}";\n',
        "__snapshots__/sync.txt": terminal(93 if is_updated else 91),
        "__snapshots__/rates.json": json.dumps({"returns": share}) + "\n",
    }
    for number, city in enumerate(CITIES.split()):
        text = invoice(city, 100 + 35 * number, label, is_updated and city == "rome")
        texts[f"__snapshots__/{city}.test.js.snap"] = text
    sales = (*SALES[:6], *(value - 9 for value in SALES[6:])) if is_updated else SALES
    return {"__snapshots__/sales.png": chart(sales)} | {k: v.encode() for k, v in texts.items()}


def main(page: Path) -> None:
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch, "shop")
        subprocess.run(("git", "init", "--quiet", folder), check=True)
        git = ("git", "-C", folder, "-c", "user.name=Demo", "-c", "user.email=demo@example.invalid")
        for is_updated in (False, True):
            for name, data in files(is_updated).items():
                (folder / name).parent.mkdir(exist_ok=True)
                (folder / name).write_bytes(data)
            subprocess.run((*git, "add", "--all"), check=True)
            if not is_updated:
                subprocess.run((*git, "commit", "--quiet", "--message", "Start"), check=True)
        verify = (sys.executable, "-m", "golden_hooks", "verify", "--staged")
        options = ("--format", "html", "--output", page.resolve())
        subprocess.run((*verify, *options), cwd=folder, check=False)


if __name__ == "__main__":
    main(Path(sys.argv[1] if sys.argv[1:] else "review.html"))
