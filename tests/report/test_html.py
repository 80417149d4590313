"""The review page as a file: what it holds, what it hides and how large it gets."""

import random
import re
from html.parser import HTMLParser

from hypothesis import example, given, settings
from PIL import Image

from golden_hooks.report.formats import html
from tests.report.pictures import png, saved
from tests.report.support import rewrite, verdict_of
from tests.report.test_text_stays_text import EVERYTHING, awkward, holding


class Markup(HTMLParser):
    def __init__(self, page):
        super().__init__()
        self.tags, self.attributes = [], set()
        self.feed(page)

    def handle_starttag(self, tag, attributes):
        self.tags.append(tag)
        self.attributes |= {name for name, _ in attributes}


def noise(seed, height):
    """An image that does not compress, of which the upper `height` rows depend on the seed."""
    fixed, own = random.Random(0).randbytes(20_000), random.Random(seed).randbytes(200 * height)
    return saved(Image.frombytes("L", (200, 100), own + fixed[len(own) :]))


@settings(max_examples=15)
@given(awkward)
@example(EVERYTHING + '<svg onload="x"><script>x</script></svg>"\' onclick=x </style><img src=x>')
def test_text_from_the_repository_adds_no_markup(words):
    page = Markup(html.render(holding(words)))
    assert not {"svg", "img"} & set(page.tags)
    assert [page.tags.count(tag) for tag in ("script", "style")] == [1, 1]
    assert not [name for name in page.attributes if name.startswith("on") or name == "src"]


def test_a_changed_line_stands_beside_its_replacement_with_the_words_marked():
    page = html.render(verdict_of(rewrite("a.txt", "top\nsum 120\n", "top\nsum 121\nmore\n")))
    context, changed, added = re.findall("<tr>.*?</tr>", page, re.DOTALL)
    assert context.count("top") == 2
    assert re.search("sum <del>120</del>.*sum <ins>121", changed, re.DOTALL)
    assert 'class="none"' in added and "more" in added


def test_a_failure_to_judge_and_a_clean_run_are_pages_too(folder, repo):
    page = folder.cli("verify", "--format", "html", code=2).stdout
    assert "could not judge" in page and "Nothing to review" not in page
    assert "Nothing to review" in html.render(verdict_of())


def test_output_that_looks_the_same_is_listed_without_a_diff():
    page = html.render(verdict_of(rewrite("a", "\x1b[1ma\x1b[0m\n", "\x1b[1ma\x1b[m\n")))
    assert "<small>no visible text" in page and "<table" not in page


def test_the_message_of_most_entries_is_said_once():
    findings = [rewrite(name, "old\n", f"{name}\n", statement="the usual") for name in "abc"]
    page = html.render(verdict_of(*findings, rewrite("d", "old\n", None, statement="gone")))
    cards = "".join(re.findall("<article.*?</article>", page, re.DOTALL))
    assert "otherwise: the usual" in page and "the usual" not in cards and "gone" in cards


def test_each_image_is_embedded_once_however_often_it_is_shown():
    pairs = [(png(colour=colour), png(patch=(0, 0, 9, 9))) for colour in ("red", "blue")]
    page = html.render(verdict_of(*(rewrite(f"{n}.png", *pair) for n, pair in enumerate(pairs))))
    assert page.count("data:image/png;base64,") == 2 * 3
    assert 'id="sheet"' in page


def test_the_least_changed_images_are_left_out_first_and_counted():
    old = noise(0, 0)
    findings = [rewrite(f"{rows}.png", old, noise(rows, rows)) for rows in range(10, 100, 10)]
    page = html.render(verdict_of(*findings, rewrite("z.txt", "one\n", "two\n")), limit=300_000)
    assert len(page.encode()) <= 300_000
    cards = re.findall("<article.*?</article>", page, re.DOTALL)
    drawn = [re.search(r"(\d+)\.png", card)[1] for card in cards if "triptych" in card]
    assert 2 <= len(drawn) < 9 and drawn == list(map(str, range(90, 0, -10)))[: len(drawn)]
    assert f"the diff or pictures of {9 - len(drawn)} entries" in page
    assert "<ins>two</ins>" in page


def test_entries_that_do_not_fit_at_all_are_counted():
    findings = [rewrite(f"{n}.txt", f"é{n}\n", f"ü{n}\n" * (n + 1)) for n in range(100)]
    page = html.render(verdict_of(*findings), limit=80_000)
    assert len(page.encode()) <= 80_000
    assert f" {100 - page.count('<article')} more findings" in page


def test_fresh_output_is_redacted(repo):
    repo.write_baseline("env", "user a\nkey none\n", 'printf "user b\\nkey %s\\n" "$DB_PASSWORD"')
    repo.commit()
    secret = "correct-horse-battery-77"
    page = repo.cli("verify", "--format", "html", code=1, env={"DB_PASSWORD": secret}).stdout
    assert "REDACTED" in page and "<ins>b</ins>" in page
    assert "horse" not in page
