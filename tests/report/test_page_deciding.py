"""Deciding an update on the review page, in Chromium, and running the command that it gives."""

import random
import re
import shutil

import pytest

from golden_hooks.common.ids import id_of
from golden_hooks.report.digest.commands import LISTED_IDS
from golden_hooks.report.formats import html
from tests.programs import missing
from tests.report import shop
from tests.report.shop import UPDATE, odd
from tests.report.support import rewrite, verdict_of, word
from tests.support import Repo

expect = pytest.importorskip("playwright.sync_api", reason=missing("playwright")).expect
ID = r"\b[0-9a-f]{10}\b"
WORDS = sorted(set().union(*UPDATE.values()))


@pytest.fixture(scope="module")
def update(tmp_path_factory):
    repo = shop.create(tmp_path_factory.mktemp("update") / "shop")
    return repo, shop.page_of(repo)


@pytest.fixture
def text(update):
    return update[1]


@pytest.fixture
def copy(update, tmp_path):
    """Make a copy of the repository, under the same name."""
    return lambda name="one": Repo(shutil.copytree(update[0].path, tmp_path / name / "shop"))


def refused(path, old, new):
    return rewrite(path, old, new, id=id_of(path, old, new))


def entry(page, new_word):
    """The entry whose own diff brings in this word."""
    return page.locator(f'article:has(> .diff ins:text-is("{new_word}"))')


def decide(page, verdicts):
    """Click without moving the mouse, which takes much longer."""
    for new_word, verdict in verdicts.items():
        entry(page, new_word).locator(f"[value={verdict}]").dispatch_event("click")


def decided(page):
    read = "card => [card.querySelector('.diff ins').textContent, card.dataset.verdict]"
    found = page.locator("article").evaluate_all(f"cards => cards.map({read})")
    return {new_word: verdict for new_word, verdict in found if verdict}


def command_of(page, reason="VAT is its name"):
    page.keyboard.press("c")
    if page.is_visible("#reason"):
        page.fill("#reason", reason)
    command = page.text_content("#command")
    page.keyboard.press("Escape")
    return command


def test_the_command_settles_exactly_what_was_decided(show, text, copy):
    page, forms = show(text), set()
    for seed in range(6):
        chance = random.Random(seed)
        choices = ["accepted"] * chance.choice((1, 6)) + ["rejected", None]
        verdicts = {w: verdict for w in WORDS if (verdict := chance.choice(choices))}
        decide(page, verdicts)
        answers = {name: {verdicts.get(w) for w in edits} for name, edits in UPDATE.items()}
        restored = {name for name, own in answers.items() if "rejected" in own}
        approved = {name for name, own in answers.items() if own == {"accepted"}}
        command, repo = command_of(page), copy(f"seed{seed}")
        assert shop.refused_after(repo, command) == UPDATE.keys() - approved - restored, command
        kept = shop.files({name: UPDATE[name] for name in UPDATE.keys() - restored})
        assert {path: repo.read(path) for path in kept} == kept
        assert repo.git("status", "--porcelain") == ""
        ids, changes = re.findall(ID, command), len(approved | restored)
        assert len(ids) == changes if changes <= LISTED_IDS else len(ids) <= len(WORDS)
        forms.add((bool(approved), bool(restored), changes <= LISTED_IDS))
        decide(page, verdicts)  # A second click takes a decision back.
        assert decided(page) == {}
    assert {(True, True, True), (True, True, False)} <= forms
    assert {form[:2] for form in forms} >= {(True, False), (False, True)}


def test_keys_alone_decide_and_copy_a_command_whose_reason_stays_text(show, text, copy):
    page = show(text, viewport={"width": 360, "height": 700})
    page.keyboard.type("a")
    assert page.inner_text("#decided") == "0 of 7"
    page.keyboard.type("aru")
    assert page.inner_text("#decided") == "1 of 7"
    for _ in range(3):
        page.keyboard.down("a")
    page.keyboard.up("a")
    assert page.inner_text("#decided") == "2 of 7"
    page.keyboard.type("aaaaa\n")
    expect(page.locator("#copy-command")).to_be_disabled()
    reason = '-it\'s "$(touch x)" `touch y` \\ !! <img src=x>\u00a0ajar'
    page.keyboard.type(f"{reason}\n")
    expect(page.locator("#copy-command")).to_have_text("Copied")
    assert page.evaluate("document.documentElement.scrollWidth") == 360
    page.keyboard.press("Escape")
    page.keyboard.press("/")
    page.keyboard.press("Control+v")
    repo = copy()
    assert shop.refused_after(repo, page.input_value("#filter")) == set()
    reasons = repo.verify("--base", "main").findings("marked-update")
    assert {finding["reason"] for finding in reasons} == {reason}
    assert repo.git("status", "--porcelain") == "" and page.locator("img").count() == 0


def test_the_summary_says_what_waits_and_the_event_names_whole_changes(show, text, update):
    page = show(text)
    page.evaluate("document.addEventListener('decided', event => { window.said = event.detail })")
    decide(page, {odd(0): "accepted", odd(47): "accepted", odd(46): "accepted"})
    decide(page, {"Shipping": "rejected"})
    command_of(page, " one\ttwo ")
    page.keyboard.press("c")
    summary = page.inner_text("#summary")
    assert "1 change will be approved" in summary and "16 changes will be restored" in summary
    assert re.search(r"bill 46 1 is restored with entry \d", summary)
    assert re.search(r"1 accepted change must wait.*\n.*bill 0 1 waits for entry \d", summary)
    said = page.evaluate("[said.accepted, said.rejected.length, said.reason]")
    assert said == [[entry(page, odd(47)).locator(".id").text_content()], 16, "one two"]
    page.locator("#summary li li", has_text="waits for").get_by_role("link").click()
    expect(entry(page, "VAT")).to_be_focused()


def test_a_later_page_keeps_decisions_only_on_what_was_there(show, text, copy):
    page, repo = show(text), copy()
    verdicts = dict.fromkeys(WORDS, "accepted") | {odd(47): "rejected"}
    decide(page, verdicts)
    command = command_of(page)
    page.reload()
    assert decided(page) == verdicts and page.text_content("#command") == command
    assert page.locator(".fresh").count() == 0

    # "Shipping" loses a member, and "VAT" gains one.
    repo.commit(files=shop.files(UPDATE | {"bill 4": set(), "bill 45": {"VAT"}}))
    show(shop.page_of(repo))
    del verdicts["VAT"]
    assert decided(page) == verdicts
    assert "1 entry changed" in page.inner_text("#tally")
    since = entry(page, "VAT").locator(".since")
    assert "gained 1 change. You accepted its 43 other changes" in since.text_content()
    expect(page.locator(".member:has(.fresh) .diff")).to_be_visible()
    assert "bill 45" in page.text_content(".member:has(.fresh)")
    waiting = {name for name, edits in UPDATE.items() if "VAT" in edits} - {"bill 4"}
    assert shop.refused_after(repo, page.text_content("#command")) == waiting | {"bill 45"}

    # The latest decision counts, on whichever page it was made.
    decide(page, {"Shipping": "accepted"})
    show(text)
    assert "Shipping" not in decided(page) and decided(page)["VAT"] == "accepted"


def test_an_acceptance_does_not_grow_when_a_pattern_dissolves_into_its_change(show):
    def page_with(numbers):
        old, new = "Tax\nsame\n{}\n", "VAT\nsame\n{}\n"
        findings = [refused("0.txt", old.format(word("old")), new.format(odd(0)))]
        findings += [refused(f"{n}.txt", old.format(word(n)), new.format(word(n))) for n in numbers]
        return html.render(verdict_of(*findings))

    page = show(page_with(range(1, 9)))
    decide(page, {odd(0): "accepted"})
    show(page_with(()))
    assert page.inner_text("#decided") == "0 of 1"


def test_a_partial_page_approves_only_what_it_shows(show, copy):
    repo = copy()
    page = show(shop.page_of(repo, "ui"))
    assert "only a part of the change" in page.inner_text("body")
    page.keyboard.type("j" + "a" * page.locator("article").count())
    assert shop.refused_after(repo, command_of(page)) == UPDATE.keys() - set(shop.NAMES[:24])


def test_rejecting_one_file_of_a_baseline_restores_the_others_too(show, repo):
    repo.write_baseline("sum", "one\n", "echo one")
    repo.commit()
    repo.write_baseline("sum", "two\n", "echo two")
    page = show(repo.cli("diff", "--format", "html").stdout)
    for name, verdict in (("meta.json", "rejected"), ("output.txt", "accepted")):
        page.locator("article", has_text=name).locator(f"[value={verdict}]").click()
    command = command_of(page)
    summary = page.text_content("#summary")
    assert "2 changes will be restored" in summary and "output.txt:1 is restored with" in summary
    assert command.startswith("golden-hooks restore ")
    repo.run("sh", "-c", command)
    assert repo.git("status", "--porcelain") == ""


def test_a_ledger_cannot_be_rejected_and_other_errors_are_counted(show):
    ledger = refused("journal.jsonl", "a", "b")._replace(rule="ledger-rewritten", delta=None)
    drift = rewrite("output.txt", "a\n", "b\n", rule="baseline-drift", hint=None)
    page = show(html.render(verdict_of(ledger, drift)))
    page.keyboard.type("nr")
    assert page.inner_text("#decided") == "0 of 1"
    page.keyboard.type("ac")
    assert page.inner_text("#decided") == "1 of 1"
    assert "1 other entry with an error" in page.inner_text("#summary")


def test_an_entry_without_its_diff_cannot_be_accepted_and_holds_back_its_change(show):
    lines = "".join(f"{word(n)} {'wide ' * 30}\n" for n in range(390))
    findings = [refused(f"{n}.txt", f"Tax\n{word(n)}\n", f"VAT\n{word(n)}\n") for n in range(1, 9)]
    findings.append(refused("0.txt", "Tax\nsame\n", f"VAT\nsame\n{lines}"))
    page = show(html.render(verdict_of(*findings), limit=200_000))
    assert page.locator("article", has_text="cannot be decided").locator(".choice").count() == 0
    decide(page, {"VAT": "accepted"})
    assert re.findall(ID, command_of(page)) == [finding.id for finding in findings[:-1]]
    assert "waits for an entry that this page leaves out" in page.text_content("#summary")


def test_two_tabs_agree_and_a_frame_without_storage_says_so(show, text):
    one = show(text)
    other = one.context.new_page()
    other.goto(one.url)
    entry(other, "VAT").get_by_role("button", name="Reject").click()
    expect(one.locator("#decided")).to_have_text("1 of 7")
    other.goto("about:blank")
    other.set_content('<iframe sandbox="allow-scripts" width="1100" height="600"></iframe>')
    other.locator("iframe").evaluate("(frame, text) => { frame.srcdoc = text }", text)
    frame = other.frame_locator("iframe")
    expect(frame.locator("#decided")).to_have_text("0 of 7")
    decide(frame, {"VAT": "rejected"})
    frame.locator("#open-outcome").click()
    expect(frame.locator("#unsaved")).to_be_visible()
    expect(frame.locator("#command")).to_contain_text("golden-hooks restore ")
    other.close()
