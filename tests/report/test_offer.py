"""The markers that a report offers: those of `approve ID...`, for just what each link says."""

import json
import re
from collections import ChainMap
from html import unescape
from urllib.parse import quote

from golden_hooks import engine
from golden_hooks.git.change import select_change
from golden_hooks.git.repository import Repository
from golden_hooks.guard.marker import parse_marker
from golden_hooks.options import Options
from golden_hooks.report.editor import editor_of
from golden_hooks.report.formats import github, html, markdown
from golden_hooks.report.offer import log_ending, offer_for
from golden_hooks.report.verdict import Verdict
from golden_hooks.secrets.redaction import Redactor
from tests.guard.project import (
    CONFIG,
    JEST,
    SNAP,
    approved_on_main,
    jest,
    numbered,
    started,
    stored,
)
from tests.report.links import REASON, completed, followed, links_in, opened, pasted
from tests.support import baseline_files

EDITOR = editor_of("github", "https://github.example/o/r", "work")
SECRET = "hunter2-Xq7-only-a-test"


def offered(project, merged=False, editor=EDITOR):
    """The verdict on `work`, judged alone or merged into main, with its offer."""
    if merged:
        project.git("checkout", "--quiet", "--detach", "main")
        project.git("merge", "--no-ff", "work")
    with Repository.discover(project.path) as repo:
        change, options = select_change(repo, base="main"), Options(only=("markers", "ledger"))
        report = engine.verify(change, options)
        redactor = Redactor.of_values([SECRET])
        offer = offer_for(
            change, report, options, editor=editor, source=None, redactor=redactor, has_page=False
        )
    project.switch("work")
    return Verdict(report, offer=offer)


def refused_with(project, files, merged=False):
    """What stays refused once the branch has these files too. They are taken back afterwards."""
    project.commit("approve", files)
    findings = offered(project, merged).findings
    project.git("reset", "--hard", "HEAD~")
    return [found.entry or found.path for found in findings if found.severity != "notice"]


def steps_in(path, text):
    marker = parse_marker(path, text.encode())
    return marker.approval.fork, sorted(repr(step[:-1]) for step in marker.steps)


def test_each_kind_of_change_gets_the_marker_that_approve_writes(tmp_path):
    rows = "same\nrow\n" * 3
    files = {"a.golden": numbered("a"), "like.golden": f"top\n{rows}", "image.golden": "\0one"}
    files |= {
        "gone/__snapshots__/x.test.js.snap": jest(("x 1", 1), ("y 1", 2)),
        **baseline_files("old", "1\n"),
    }
    files |= stored(("net", numbered("net", 5)), ("gross", 119))
    project = started(tmp_path, files, JEST)
    project.edit("a.golden", 3)
    project.remove("gone")
    project.remove(".golden/old")
    edits = {"image.golden": "\0two", "like.golden": f"top\n{rows}".replace("row", "line", 1)}
    edits[CONFIG] = f'{JEST}exclude = ["vendor/"]\n'
    project.commit("work", edits | stored(("n", 1), ("net", numbered("net", 5)), ("gross", 121)))
    moved_on = {"a.golden": numbered("a").replace("line 20", "on main")}
    approved_on_main(project, moved_on | {"like.golden": f"top\n{rows}and\nmore\n"})

    for merged in (False, True):
        offer = offered(project, merged).offer
        assert (len(offer.ids), offer.lacking) == (7, 0)
        ((path, text),) = (everything := completed(*offer.file_for(offer.ids))).items()
        assert "-narrows-guard-" in path
        assert refused_with(project, everything) == refused_with(project, everything, True) == []
        project.cli("approve", *offer.ids, "--base", "main", "--reason", REASON)
        (written,) = project.git("diff", "--cached", "--name-only").split()
        assert steps_in(path, text) == steps_in(written, project.read(written))
        project.git("reset", "--hard")


def test_a_link_follows_its_change_when_the_base_has_renumbered_it(tmp_path):
    page, admin, guest = ("page", numbered("page", 5)), numbered("admin", 9), numbered("guest", 9)
    project = started(tmp_path, stored(page, ("admin", admin), ("guest", guest)), JEST)
    edited = [("admin", admin.replace("line 5", "may")), ("guest", guest.replace("line 5", "can"))]
    project.commit("work", stored(page, *edited))
    project.switch("main")
    project.commit("more", stored(("new", 1), page, ("admin", admin), ("guest", guest)))
    project.switch("work")
    verdict = offered(project, merged=True)
    ids = {finding.entry: finding.id for finding in verdict.findings if finding.remedy}
    assert list(ids) == ["t 3", "t 4"]
    marker = followed(verdict.offer.link([ids["t 3"]]))
    assert refused_with(project, marker, merged=True) == ["t 4"]
    assert refused_with(project, marker) == ["t 3"]  # On the branch, that is the guest.


def test_an_entrys_link_leaves_out_what_another_entry_shares(tmp_path):
    names = [f"invoice {number}" for number in range(5)]
    old = {name: f"\n{name}\nTax\nto\npay\ntotal 120\n" for name in names}
    project = started(tmp_path, {SNAP: jest(*old.items()), "b.golden": "yes\n"}, JEST)
    new = {name: value.replace("Tax", "VAT") for name, value in old.items()}
    new["invoice 3"] = new["invoice 3"].replace("120", "12")
    project.commit("work", {SNAP: jest(*new.items()), "b.golden": "no\n"})
    text = markdown.render(offered(project))
    links = links_in(text)
    assert ", except 1 with other edits" in text
    assert followed(links["all 6 changes"])
    assert sorted(refused_with(project, followed(link)) for link in links.values()) == [
        [],
        names,
        ["invoice 3", "b.golden"],
    ]
    unfinished = followed(links["all 6 changes"], "WHY IT CHANGED")
    assert len(refused_with(project, unfinished)) == 6 + 1


def test_a_change_whose_name_holds_a_known_secret_is_in_no_marker(tmp_path):
    names = (f"signs in with {SECRET} 1", 'é "quoted" (#1) 1')
    project = started(tmp_path, {SNAP: jest(*((name, 1) for name in names))}, JEST)
    project.commit("work", {SNAP: jest((names[0], 2), (names[1], 3))})
    ((label, link),) = links_in(markdown.render(offered(project))).items()
    assert label == "1 of the 2 changes" and "hunter2" not in link
    assert refused_with(project, followed(link)) == [names[0]]
    leaking = editor_of("github", "https://github.example/o/r", SECRET)
    assert offered(project, editor=leaking).offer.editor is None


def test_where_a_link_would_be_too_long_it_says_so_and_offers_the_marker(tmp_path, monkeypatch):
    project = started(tmp_path, {SNAP: jest(*((f"t{n} 1", "Tax") for n in range(90)))}, JEST)
    project.commit("work", {SNAP: jest(*((f"t{n} 1", "VAT") for n in range(90)))})
    verdict = offered(project)
    text = markdown.render(verdict)
    assert "A link for all 90 changes would be too long" in text and not links_in(text)
    parts = [line for line in log_ending(verdict).split() if line.startswith("https:")]
    assert len(parts) == 8
    assert refused_with(project, dict(ChainMap(*map(followed, parts)))) == []
    assert refused_with(project, pasted(text)) == []
    comment = markdown.render(verdict, 60_000)
    assert "offers it as a download" in comment and "golden-hooks approve" in comment
    links = filter(None, (verdict.offer.link(verdict.offer.ids[:n]) for n in range(1, 90)))
    assert 7000 < len(quote(max(links, key=len), "")) <= 8000
    for limit in (3000, 8000, 20_000, 100_000):
        assert len(markdown.render(verdict, limit).encode()) <= limit
    monkeypatch.setattr("golden_hooks.report.offer._MOST_WITHOUT_PAGE", 89)
    text = markdown.render(offered(project))
    assert "all 90 changes would be too long" in text and "offers it as a download" in text


def test_entries_are_not_offered_one_at_a_time_if_none_has_a_link(tmp_path):
    def snapshots(*words):
        return {SNAP: jest(*((f"t{n} 1", words[n % 2]) for n in range(60)))}

    project = started(tmp_path, snapshots("Tax", "Colour"), JEST)
    project.commit("work", snapshots("VAT", "Hue"))
    text = markdown.render(offered(project))
    assert "paste this marker" in text and "one entry at a time" not in text


def test_a_ledger_that_was_rewritten_is_offered_too(tmp_path):
    project = started(tmp_path, {}, "[guard]\n")
    project.switch("main")
    project.cli("rewind", "run", "--", "false", code=1)
    project.commit("a failure")
    project.git("checkout", "--quiet", "-B", "work")
    project.remove(".rewind")
    project.commit("forget")
    (link, *_) = links_in(markdown.render(offered(project))).values()
    assert refused_with(project, followed(link)) == []


def test_verify_offers_the_marker_in_any_ci_and_links_to_gitlabs_editor(tmp_path):
    project = started(tmp_path, {"a.golden": "119\n"})
    project.commit("work", {"a.golden": "121\n"})
    approved_on_main(project, {CONFIG: f"{JEST}inline = false\n"})
    before = project.state()
    text = project.cli("verify", "--base", "main", "--format", "markdown", code=1).stdout
    assert project.state() == before
    assert "This check refuses" in text and "pipx install" in text
    assert refused_with(project, pasted(text)) == []
    pipeline = {
        "CI_MERGE_REQUEST_SOURCE_PROJECT_URL": "https://gitlab.example/fork/shop",
        "CI_MERGE_REQUEST_SOURCE_BRANCH_NAME": "fix/#1 (é)",
    }
    report = ("--format", "gitlab", "--output", tmp_path / ".git/report.json")
    link = project.cli("verify", "--from", "main~", *report, code=1, env=pipeline).stdout.split()[
        -1
    ]
    assert opened(link)[0] == "https://gitlab.example/fork/shop/-/new/fix/%231%20%28%C3%A9%29"
    assert "?file_name=" in link and "&content=" in link
    assert refused_with(project, followed(link)) == []
    assert json.loads(project.read(".git/report.json"))


def test_an_edit_that_two_markers_approve_counts_once(tmp_path):
    def users(*roles, first="line 1"):
        rows = (f"user {n}\n{{\nrole: {role}\n}}\nend {n}\n" for n, role in enumerate(roles))
        return {"a.golden": f"{first}\n{numbered('a', 5)}" + numbered("b", 5).join(rows)}

    project = started(tmp_path, users("guest", "other"))
    links = []
    for files in (users("admin", "other"), {"code": "2"}, users("admin", "other", first="new")):
        project.commit("work", files)
        offer = offered(project).offer
        links.append(followed(offer.link(offer.ids)))
    approved_on_main(project, users("guest", "guest"))
    project.git("rebase", "main")
    # The second link repeats the first. The third holds its edit, and one more.
    for link, first in zip(links[1:], ("line 1", "new"), strict=True):
        smuggled = users("admin", "admin", first=first)
        assert refused_with(project, links[0] | link | smuggled) == ["a.golden"]


def test_a_marker_under_another_name_is_told_why_it_approves_nothing(tmp_path):
    project = started(tmp_path, {"a.golden": "119\n"})
    project.commit("work", {"a.golden": "121\n"})
    offer = offered(project).offer
    ((path, text),) = followed(offer.link(offer.ids)).items()
    causes = {
        path.replace(".marker", " (1).marker"): "edited or renamed",
        path.removesuffix(".marker"): "its name or its folder was changed",
        f"{path}.txt": "its name or its folder was changed",
        path.replace("-update-", "-vat-"): f"it repeats {path}",
    }
    project.commit("approve", dict.fromkeys([path, *causes, ".golden/.updates/.gitkeep"], text))
    warnings = {f.path: f.message for f in offered(project).findings if f.severity == "warning"}
    assert warnings.keys() == causes.keys()
    assert all(cause in warnings[name] for name, cause in causes.items())


def test_annotations_and_the_page_say_what_the_check_is_and_how_to_approve(tmp_path):
    project = started(tmp_path, {"a.golden": "119\n", "b.golden": numbered("b", 900)})
    project.commit("work", {"a.golden": "121\n", "b.golden": numbered("a long new", 900)})
    verdict = offered(project)
    errors = [line for line in github.render(verdict).split("\n") if line.startswith("::error")]
    refusals = [line for line in errors if "golden-hooks approve" in line]
    assert len(refusals) == 2
    assert all("This check refuses" in line and "nothing installed" in line for line in refusals)
    link = unescape(re.search('<noscript>[^<]*<a href="([^"]+)', html.render(verdict))[1])
    project.commit("approve", followed(link))
    assert (passed := offered(project)).ok
    assert "This check refuses" not in github.render(passed) + html.render(passed)
