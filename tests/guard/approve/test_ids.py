"""approve and restore, by id, by line and by the name of an entry."""

import re

import pytest

from tests.guard.project import JEST, SNAP, Project, inline, jest, started

HOOK = "#!/bin/sh\nexec golden-hooks hook pre-commit\n"


def ids(project, *flags):
    """The id of each refusal, by its entry or else its path."""
    findings = project.verify(*flags, code=None).findings()
    return {f.get("entry", f["path"]): f["id"] for f in findings if f["severity"] == "error"}


def printed(output):
    """The last command that a report prints."""
    return re.findall("golden-hooks approve .*", output)[-1]


def approve(project, *words, **options):
    return project.cli("approve", *words, "--reason", "intended", **options)


def snap(**values):
    return jest(*((f"{name} 1", value) for name, value in values.items()))


def many(project, count, text, folder="out"):
    for number in range(count):
        project.write(f"{folder}/f{number}.golden", f"page {number}\n{text}\n")


@pytest.fixture
def cart(tmp_path):
    """Two values of one file are rewritten, and one is added."""
    project = started(tmp_path / "cart", {SNAP: snap(vat="19", total="119")}, JEST)
    project.write(SNAP, snap(vat="21", total="NaN", new="quite another thing"))
    return project


def test_an_id_is_the_same_in_every_format_and_before_and_after_the_commit(cart):
    on_disk = ids(cart)
    for name in ("text", "github", "markdown", "html"):
        output = cart.cli("verify", "--format", name, code=1).stdout
        assert all(one in output for one in on_disk.values())
    cart.git("add", "--all")
    assert ids(cart, "--staged") == on_disk
    cart.commit()
    assert ids(cart, "--base", "main") == on_disk


@pytest.mark.parametrize("how", ["id", "line", "entry"])
def test_one_value_is_approved_and_nothing_else_of_its_file_is_staged(cart, how):
    on_disk = cart.read(SNAP)
    words = {"id": [ids(cart)["vat 1"]], "line": [f"{SNAP}:3"], "entry": ["--entry", "vat 1"]}
    said = approve(cart, *words[how]).stdout
    assert f"APPROVED {SNAP} (in part)" in said and ("+21" in said) == (how != "id")
    assert cart.git("show", f":{SNAP}") == snap(vat="21", total="119").strip()
    assert cart.read(SNAP) == on_disk
    assert not cart.refused() and list(ids(cart)) == ["total 1"]


def test_the_hooks_command_takes_no_later_edit_and_no_debug_line(tmp_path):
    project = started(tmp_path / "p", inline(("vat", 19), ("total", 119)), "[guard]\n")
    (name, staged), *_ = inline(("vat", 21), ("total", 119)).items()
    project.write(name, staged)
    project.git("add", name)
    project.write(name, inline(("vat", 21), ("total", "NaN"))[name] + "console.log(1)\n")
    project.follow(printed(project.cli("verify", "--staged", code=1).stdout))
    assert project.git("show", f":{name}") == staged.strip() and not project.refused()


def test_a_stale_id_approves_nothing_and_shows_what_is_there(cart):
    shown = ids(cart)
    cart.write(SNAP, snap(vat="666", total="NaN"))
    done = approve(cart, *shown.values(), code=2)
    assert shown["vat 1"] in done.stderr and "+666" in done.stdout
    assert not cart.markers() and not cart.git("diff", "--cached", "--name-only")
    cart.follow(printed(done.stdout))
    assert not ids(cart)


def test_an_unknown_id_says_so_where_nothing_is_refused(project):
    assert "nothing is refused" in project.refuses("approve", "0123456789", "--reason", "x")


def test_approving_an_id_twice_is_no_mistake(cart):
    vat = ids(cart)["vat 1"]
    approve(cart, vat)
    assert "ALREADY APPROVED" in approve(cart, vat).stdout and len(cart.markers()) == 1


def test_a_long_refusal_has_one_id_that_covers_nothing_unshown(project):
    many(project, 13, "v1")
    project.commit()
    many(project, 13, "v2")
    project.git("add", "--all")
    project.edit("a.golden", 1)
    command = printed(project.cli("verify", "--staged", code=1).stdout)
    assert len(command) < 70
    project.follow(command)
    assert not project.refused() and list(ids(project)) == ["a.golden"]


def test_the_ids_of_a_report_go_on_working_after_some_were_approved(project):
    many(project, 9, "Tax\n-\ntotal 120")
    project.commit()
    many(project, 9, "VAT\n-\ntotal 120")
    project.write("out/f3.golden", "page 3\nVAT\n-\ntotal 12\n")
    report = project.verify(code=1).json
    odd, pattern = (entry["id"] for entry in report["entries"])
    alone = approve(project, odd, code=2)
    assert f"also in entry {pattern}" in alone.stdout and not project.markers()
    assert "NOT APPROVED out/f3.golden" in approve(project, pattern).stdout
    assert list(ids(project)) == ["out/f3.golden"]
    approve(project, odd, pattern)
    assert not ids(project)
    assert "ALREADY APPROVED" in project.follow(report["findings"][0]["hint"]).stdout


def test_the_command_of_a_partial_diff_approves_only_that_part(project):
    for folder in ("ui", "api"):
        many(project, 8, "Tax", folder)
    project.commit()
    for folder in ("ui", "api"):
        many(project, 8, "VAT", folder)
    project.follow(project.cli("diff", "ui", "--format", "json").findings()[0]["hint"])
    assert {path.partition("/")[0] for path in ids(project)} == {"api"}


def test_a_commit_of_named_paths_gets_a_command_that_works_and_hears_of_its_marker(project):
    for folder in ("ui", "api"):
        many(project, 8, "Tax", folder)
    project.commit()
    for folder in ("ui", "api"):
        many(project, 8, "VAT", folder)
    project.write(".git/hooks/pre-commit", HOOK).chmod(0o755)
    commit = ("git", "commit", "--message", "vat", "ui")
    project.follow(printed(project.run(*commit, code=1).output))
    assert "leaves out the marker" in project.run(*commit, code=1).output
    project.run(*commit, ":/.golden/.updates")
    assert {path.partition("/")[0] for path in ids(project)} == {"api"}


@pytest.mark.parametrize("is_merged", [False, True])
def test_the_command_from_ci_works_on_the_main_branch_of_a_fork(project, tmp_path, is_merged):
    fork = Project(project.clone(tmp_path / "fork").path)
    fork.edit("a.golden", 3)
    head = fork.commit()
    fork.git("update-ref", "refs/remotes/origin/main", head)
    project.commit("main moves on", {"code.txt": "v2\n"})
    project.git("fetch", "--quiet", fork.path, "main")
    project.git("checkout", "--quiet", "--detach", "main" if is_merged else head)
    project.git("merge", "--quiet", "--no-edit", head)
    fork.follow(printed(project.cli("verify", "--base", "main", code=1).stdout))
    project.git("fetch", "--quiet", fork.path, fork.commit() and "main")
    project.verify("--base", "main", "--head", "FETCH_HEAD")


def test_an_id_from_the_trial_merge_is_found_though_the_base_edited_the_value_too(project):
    project.branch("work")
    project.edit("a.golden", 3)
    project.edit("b.golden", 3)
    project.commit()
    project.switch("main")
    project.update("a.golden", 25)
    project.git("checkout", "--quiet", "--detach")
    project.git("merge", "--quiet", "--no-edit", "work")
    in_ci = ids(project, "--base", "main")["a.golden"]
    project.switch("work")
    assert in_ci != ids(project, "--base", "main")["a.golden"]
    approve(project, in_ci)
    project.commit()
    assert project.refused("main") == ["b.golden"]
    project.git("merge", "--quiet", "--no-edit", "main")
    assert project.refused("main") == ["b.golden"]


def test_a_value_that_cannot_be_staged_alone_is_left_to_the_user(tmp_path):
    project = started(tmp_path / "p", {SNAP: snap(bill="total of 119 euros")}, JEST)
    project.write(SNAP, snap(invoice="total of 121 euros"))
    assert "stage these yourself" in approve(project, *ids(project).values()).stdout
    assert SNAP not in project.git("diff", "--cached", "--name-only")
    project.git("add", "--all")
    assert not project.refused()


def test_one_id_deletes_a_baseline_with_its_settings(project):
    project.write_baseline("report", "")
    project.commit()
    project.remove(".golden/report")
    (entry,) = project.verify(code=1).json["entries"]
    approve(project, entry["id"])
    assert project.rules() == ["marked-update"] * 2


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        ([f"{SNAP}:1"], "these are: "),
        (["--entry", "vat"], "did you mean 'vat 1'"),
        (["0123456789", SNAP], "cannot be mixed"),
        (["0123456789", "--edit", "a", "b"], "chooses the changes itself"),
        ([SNAP, "--restore", "0123456789"], "takes ids"),
    ],
)
def test_a_mistaken_selector_names_its_cause(cart, words, cause):
    assert cause in cart.refuses("approve", *words, "--reason", "x")


def test_a_name_that_two_files_have_needs_its_file(tmp_path):
    other = SNAP.replace("a.test", "b.test")
    project = started(tmp_path / "p", dict.fromkeys((SNAP, other), snap(vat="19")), JEST)
    for name in (SNAP, other):
        project.write(name, snap(vat="21"))
    assert "several changes" in project.refuses("approve", "--entry", "vat 1", "--reason", "x")
    approve(project, "--entry", "vat 1", other)
    assert project.verify(code=1).errors == [("unmarked-update", SNAP)]


def test_approving_everything_prints_the_odd_edit_within_two_screens(project):
    many(project, 300, "Tax\n-\ntotal 120")
    project.commit()
    many(project, 300, "VAT\n-\ntotal 120")
    project.write("out/f77.golden", "page 77\nVAT\n-\ntotal 12\n")
    said = approve(project, "--all").stdout
    assert "+total 12\n" in said and "300 places in 300 files" in said
    assert len(said.splitlines()) < 100
    project.run("sh", "-c", said.rpartition("take it back with: ")[2].splitlines()[0])
    assert len(project.refused()) == 300


@pytest.mark.parametrize("reason", [(), ("--reason", "Capitalise the help")])
def test_check_update_shows_all_that_it_stored(tmp_path, reason):
    project = Project.create(tmp_path / "p")
    for name in ("help", "total"):
        project.write_baseline(name, "119\n", f"cat {name}.txt")
    project.commit(files={"help.txt": "Usage\n", "total.txt": "-5\n"})
    said = project.cli("check", "--update", *reason).stdout
    assert "+Usage" in said and "+-5" in said
    if not reason:
        project.write("total.txt", "666\n")
        project.cli("check", "--update")
        project.follow(printed(said), code=2)


@pytest.mark.parametrize("how", ["id", "line", "entry"])
def test_restore_takes_back_one_value_and_keeps_a_copy(cart, how):
    on_disk = cart.read(SNAP)
    words = {"id": [ids(cart)["total 1"]], "line": [f"{SNAP}:5"], "entry": ["--entry", "total 1"]}
    said = cart.cli("restore", *words[how]).stdout
    assert cart.read(SNAP) == on_disk.replace("NaN", "119")
    assert ("+NaN" in said) == (how != "id")
    (kept,) = (cart / ".git/golden-hooks-restored").iterdir()
    assert (kept / "work-tree" / SNAP).read_text() == on_disk


def test_restore_by_path_keeps_new_and_approved_values(cart):
    approve(cart, "--entry", "vat 1")
    assert "NOT RESTORED" in cart.cli("restore", SNAP).stdout
    assert cart.read(SNAP) == snap(vat="21", total="119", new="quite another thing")


def test_a_stale_id_to_restore_stops_the_approval_too(cart):
    shown = ids(cart)
    cart.write(SNAP, edited := snap(vat="21", total="a day's work"))
    approve(cart, shown["vat 1"], "--restore", shown["total 1"], code=2)
    assert cart.read(SNAP) == edited and not cart.markers()


def test_restore_of_a_committed_value_spares_a_later_edit_on_disk(tmp_path):
    project = started(tmp_path / "p", {"a.golden": "119\n"})
    project.commit(files={"a.golden": "121\n"})
    (committed,) = ids(project, "--base", "main").values()
    project.write("a.golden", "a day's work\n")
    assert "has changed since it was shown" in project.refuses("restore", committed)
    project.git("checkout", "--", "a.golden")
    project.cli("restore", committed)
    assert project.read("a.golden") == "119\n" and not project.refused()


def test_the_offer_to_approve_again_is_bound_to_what_was_shown(cart):
    approve(cart, "--entry", "vat 1")
    cart.git("commit", "--quiet", "--message", "vat")
    cart.write(SNAP, snap(vat="22", total="NaN"))
    (offer,) = re.findall("golden-hooks approve --again .*", cart.cli("verify", code=1).stdout)
    cart.write(SNAP, snap(vat="666", total="NaN"))
    cart.follow(offer, code=2)
    cart.cli("approve", "--again", ids(cart)["total 1"], code=2)
    cart.write(SNAP, snap(vat="22", total="NaN"))
    cart.follow(offer)
    assert list(ids(cart)) == ["total 1"] and cart.reasons() == ["intended"]


def test_a_bound_stages_no_value_that_it_leaves_refused(cart):
    approve(cart, "--edit", "19", "21")
    assert cart.git("show", f":{SNAP}") == snap(vat="21", total="119").strip()


def test_a_line_that_means_another_snapshot_in_the_index_is_refused(cart):
    cart.git("add", "--all")
    cart.write(SNAP, snap(first="1", vat="21", total="NaN"))
    assert "several changes" in cart.refuses("restore", f"{SNAP}:5")


def test_the_line_of_a_removed_snapshot_selects_nothing(cart):
    cart.write(SNAP, snap(total="119"))
    assert "no snapshot is rewritten" in cart.refuses("approve", f"{SNAP}:3", "--reason", "x")


@pytest.mark.parametrize("on_disk", ["22", "19"])
def test_restore_leaves_no_refused_value_in_the_index(cart, on_disk):
    cart.git("add", "--all")
    cart.write(SNAP, snap(vat=on_disk, total="NaN"))
    cart.cli("restore", "--entry", "vat 1")
    assert list(ids(cart, "--staged")) == list(ids(cart)) == ["total 1"]


def test_a_retitled_snapshot_is_restored_under_its_new_name(tmp_path):
    project = started(tmp_path / "p", {SNAP: snap(bill="total of 119 euros")}, JEST)
    project.write(SNAP, snap(invoice="total of 121 euros"))
    project.cli("restore", *ids(project).values())
    assert project.read(SNAP) == snap(invoice="total of 119 euros")


def test_restore_waits_for_a_conflict_and_then_keeps_the_bases_update(project):
    project.branch("work")
    project.update("a.golden", 3, "ours")
    project.switch("main")
    project.update("a.golden", 3, "theirs")
    on_main = project.read("a.golden")
    project.switch("work")
    project.git("merge", "main", code=1)
    assert "has a conflict" in project.refuses("restore", "a.golden")
    project.write("a.golden", "neither\n")
    project.git("add", "--all")
    project.cli("restore", "a.golden")
    assert project.read("a.golden") == on_main and not project.refused()


def test_after_a_refused_commit_of_all_the_printed_diff_shows_the_rewrites(project):
    project.write(".git/hooks/pre-commit", HOOK).chmod(0o755)
    project.write("a.golden", "other\n" * 200)
    said = project.run("git", "commit", "--all", "--message", "x", code=1).output
    shown = project.follow(re.findall("golden-hooks diff.*", said)[0]).stdout
    assert shown.count("+other") == 200 and printed(shown) == printed(said)


@pytest.mark.parametrize("name", ["20240101", "2024010112"])
def test_a_deleted_baseline_whose_name_looks_like_an_id_is_approved_by_name(project, name):
    project.write_baseline(name, "")
    project.commit()
    project.remove(f".golden/{name}")
    approve(project, name)
    assert project.rules() == ["marked-update"] * 2


def test_such_a_name_is_still_a_name_once_its_deletion_is_committed(project):
    project.write_baseline("2024010112", "")
    project.commit()
    project.git("switch", "--create", "drop")
    project.remove(".golden/2024010112")
    project.commit()
    approve(project, "2024010112", "--base", "main")
    project.commit()
    assert project.rules("main") == ["marked-update"] * 2
