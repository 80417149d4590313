import pytest

from tests.baselines.helpers import meta_of, output_of, verify
from tests.dying import killed_at_each_step

FREEZE = ("freeze", "pages", "--each", "in/*.txt", "--cmd", "sh show.sh {input}")
FILES = {"in/a.txt": "one\n", "in/b.txt": "two\n", "show.sh": 'cat "$1"\n', "notes.md": "\n"}


def frozen(repo, *flags):
    repo.commit(files=FILES)
    repo.cli(*FREEZE, *flags)
    repo.commit()
    return repo


@pytest.fixture
def family(repo):
    return frozen(repo)


def names(folder):
    return sorted(path.parent.name for path in (folder / ".golden").glob("[!.]*/meta.json"))


def staged_errors(repo):
    repo.git("add", "--all")
    return sorted(repo.verify("--staged", code=None).errors)


def test_each_member_is_a_plain_baseline(family):
    assert names(family) == ["pages--a", "pages--b"]
    assert output_of(family, "pages--b") == b"two\n"
    assert meta_of(family, "pages--b")["command"] == "sh show.sh in/b.txt"
    assert family.cli("check", "pages").stdout == "MATCH pages--a\nMATCH pages--b\n"
    assert "check pages --update" in family.refuses(*FREEZE)
    assert "family" in family.refuses("freeze", "pages--a", "--cmd", "echo", "--force")
    assert "family" in family.refuses("freeze", "pages", "--cmd", "echo")


@pytest.mark.parametrize(("flags", "by_notes"), [((), 2), (("--input", "show.sh"), 0)])
def test_an_input_reruns_its_member_and_the_program_all(repo, flags, by_notes):
    frozen(repo, *flags)
    for path, reached in (("in/a.txt", 1), ("show.sh", 2), ("notes.md", by_notes)):
        repo.write(path, FILES[path] + "\n")
        result = verify(repo, code=int(path == "in/a.txt"))
        assert result.json["checked"]["baselines"] == reached
        repo.git("checkout", "--", path)


def test_a_member_names_its_input_for_a_release_that_knows_no_families(repo):
    frozen(repo, "--input", "show.sh")
    assert meta_of(repo, "pages--a")["inputs"] == ["show.sh", "/in/a.txt"]


def test_one_command_updates_adds_and_drops(family):
    family.write("in/a.txt", "uno\n")
    family.write("in/c.txt", "three\n")
    family.remove("in/b.txt")
    assert staged_errors(family) == [
        ("baseline-drift", ".golden/pages--a/output.txt"),
        ("baseline-missing", ".golden/pages--b/meta.json"),
        ("baseline-missing", "in/c.txt"),
    ]
    assert family.cli("check", code=1).stderr.count("MISSING pages") == 2
    assert "golden-hooks approve " in family.cli("check", "pages", "--update").stdout
    assert names(family) == ["pages--a", "pages--c"]
    assert {path for _, path in staged_errors(family)} >= {".golden/pages--b/meta.json"}
    family.cli("approve", "pages", "--reason", "new pages")
    assert staged_errors(family) == []


def test_editing_an_input_that_has_no_member_is_refused(repo):
    frozen(repo, "--input", "show.sh").commit(files={"in/c.txt": "three\n"})
    repo.write("in/c.txt", "tres\n")
    assert staged_errors(repo) == [("baseline-missing", "in/c.txt")]


def test_a_reason_covers_a_dropped_member(family):
    family.remove("in/b.txt")
    family.cli("check", "--update", "--reason", "the page is gone")
    assert staged_errors(family) == []


@pytest.mark.parametrize("way", ["delete", "delete both", "rename", "narrow", "impostor"])
def test_no_member_leaves_without_a_marker(repo, way):
    frozen(repo, "--input", "show.sh")
    if way == "rename":
        repo.git("mv", ".golden/pages--b", ".golden/other")
    elif way == "narrow":
        repo.cli(*FREEZE[:3], "in/a*.txt", *FREEZE[4:], "--input", "show.sh", "--force")
        assert names(repo) == ["pages--a"]
    elif way == "impostor":
        meta = meta_of(repo, "pages--a")
        meta |= {"command": "echo one", "family": meta["family"] | {"input": "in/c.txt"}}
        repo.write("in/c.txt", "three\n")
        repo.write_baseline("pages--c", "one\n", **meta | {"inputs": ["show.sh"]})
    else:
        repo.remove(".golden/pages--b")
    if way == "delete both":
        repo.remove("in/b.txt")
    rules = {"rename": "baseline-missing", "impostor": "baseline-damaged"}
    assert rules.get(way, "unmarked-update") in dict(staged_errors(repo))


def test_an_amended_family_reads_as_one_entry(repo):
    repo.write("in/c.txt", "three\n")
    frozen(repo, "--input", "show.sh")
    settings = ("--cmd", "cat {input}", "--input", "notes.md", "--each", "in/[ab].txt")
    repo.cli("amend", "pages", *settings, "--reason", "simpler")
    summary = repo.cli("verify", "--staged", "--format", "markdown").stdout
    assert "Family pages: 2 baselines updated, 1 dropped" in summary
    assert summary.count("the command changed") == 1
    assert repo.cli("log", "pages").stdout.count("added .golden/pages--") == 3


def test_a_glob_that_matches_nothing_loses_nothing(family):
    assert "matches no file" in family.refuses(
        "freeze", "x", "--each", "no/*", "--cmd", "a {input}"
    )
    assert "matches no file" in family.refuses("amend", "pages", "--each", "no/*", "--reason", "r")
    family.remove("in")
    assert "matches no file" in family.refuses("check", "pages", "--update")
    command = verify(family, code=1).findings()[0]["hint"].partition("run: ")[2]
    family.run("sh", "-c", command)
    command = family.verify(code=1).findings()[0]["hint"].splitlines()[-1]
    family.run("sh", "-c", command.replace("WHY IT CHANGED", "no more pages"))
    assert (names(family), staged_errors(family)) == ([], [])


def test_an_input_that_is_also_the_program_reruns_every_member(repo):
    repo.commit(files={"a.sh": "a\n", "run.sh": 'cat "$1"\n'})
    repo.cli("freeze", "f", "--each", "*.sh", "--cmd", "sh run.sh {input}")
    repo.commit()
    repo.write("run.sh", 'cat "$1" "$1"\n')
    assert len(verify(repo, code=1).errors) == 2


def test_bad_arguments(repo):
    repo.commit(files=FILES | {"in/c d.txt": "x"})
    assert "{input}" in repo.refuses(*FREEZE[:5], "cat")
    assert "in quotes" in repo.refuses(*FREEZE[:3], "in/a.txt", "in/b.txt", *FREEZE[4:])
    assert "needs --cmd" in repo.refuses(*FREEZE[:4], "--file", "show.sh")
    assert "'--'" in repo.refuses("freeze", "a--b", *FREEZE[2:])
    for command in ("sh -c 'cat {input}'", 'echo "$(cat "{input}")"'):
        assert "inside quotes" in repo.refuses(*FREEZE[:5], command)


def test_names_of_inputs_stay_text(repo):
    odd = [
        "$(touch ran)",
        "a b",
        "a-b",
        "A-B",
        "it's",
        "-n",
        "[x]*",
        "日本",
        "x\ny",
        "z ",
        "l" * 200,
    ]
    repo.commit(files={name: f"{number}\n" for number, name in enumerate(odd)} | {"p.sh": ""})
    repo.cli(
        "freeze", "f", "--each", "*", "--each", "!p.sh", "--cmd", "cat {input}", "--input", "p.sh"
    )
    repo.commit()
    assert sorted(int(output_of(repo, name)) for name in names(repo)) == list(range(len(odd)))
    assert len({name.lower() for name in names(repo)}) == len(odd)
    assert verify(repo, "--all").findings() == []
    assert not (repo / "ran").exists()


def test_one_bad_member_stops_the_whole_freeze(repo):
    repo.commit(files=FILES | {"in/b.txt": ""})
    assert "pages--b: the output is empty" in repo.cli(*FREEZE, code=2).stderr
    assert not (repo / ".golden").exists()


def test_a_renamed_input_keeps_its_old_member_while_the_new_one_fails(family):
    family.git("mv", "in/b.txt", "in/c.txt")
    family.write("show.sh", 'cat "$1"; test "$1" != in/c.txt\n')
    assert "exit code 1" in family.cli("check", "--update", code=2).stderr
    assert names(family) == ["pages--a", "pages--b"]


def test_a_sparse_checkout_drops_no_member(family):
    family.git("sparse-checkout", "set", "--no-cone", "/*", "!/in/b.txt")
    family.cli("check", "--update", code=2)
    assert names(family) == ["pages--a", "pages--b"]


def test_a_member_from_another_branch_takes_the_amended_settings(family):
    family.git("checkout", "--quiet", "-b", "more")
    for name in "cde":
        family.write(f"in/{name}.txt", "more\n")
    family.cli("check", "--update")
    family.commit()
    family.git("checkout", "--quiet", "main")
    family.cli("amend", "pages", "--cmd", "wc -c < {input}", "--reason", "count")
    family.commit()
    family.git("merge", "--quiet", "--no-edit", "more")
    assert {rule for rule, _ in verify(family, "--all", code=1).errors} == {"baseline-damaged"}
    family.cli("check", "pages", "--update", "--reason", "merged")
    assert int(output_of(family, "pages--c")) == 5
    assert staged_errors(family) == []


def test_a_member_that_golden_lock_rewrote_is_taken_back(family):
    family.write_baseline("pages--b", "two\n", "sh show.sh in/b.txt")
    family.cli("check", "pages", code=1)
    family.cli("check", "pages", "--update")
    assert names(family) == ["pages--a", "pages--b"]
    assert meta_of(family, "pages--b")["family"]["input"] == "in/b.txt"


def test_in_a_nested_home_and_without_git(repo, folder):
    for place in (repo, folder):
        for path, text in FILES.items():
            place.write(f"pkg/{path}", text)
        place.cli(*FREEZE, cwd="pkg")
        place.write("pkg/in/c.txt", "three\n")
        assert "in/c.txt has no baseline" in place.cli("check", "pages", code=1).stderr
    (finding,) = verify(repo, code=1).findings()
    assert (finding["path"], finding["family"]) == ("pkg/in/c.txt", "pages")
    repo.run("sh", "-c", finding["hint"].partition(": ")[2], cwd="pkg/in")
    verify(repo)


def test_a_killed_freeze_is_finished_by_the_command_that_its_error_names(
    repo, tmp_path, monkeypatch
):
    repo.commit(files=FILES)
    sizes = set()
    for copy in killed_at_each_step(repo, (*FREEZE, "--jobs", "1"), tmp_path, monkeypatch):
        if (size := len(names(copy))) in sizes:
            continue
        sizes.add(size)
        if size == 1:
            assert staged_errors(copy) == [("baseline-missing", "in/b.txt")]
        copy.cli(*(("check", "pages", "--update") if size else FREEZE))
        assert (len(names(copy)), staged_errors(copy)) == (2, [])
    assert sizes == {0, 1, 2}


def test_a_killed_amend_is_finished_by_running_it_again(family, tmp_path, monkeypatch):
    amend = ("amend", "pages", "--cmd", "wc -c < {input}", "--reason", "count")
    seen = set()
    for copy in killed_at_each_step(family, amend, tmp_path, monkeypatch):
        state = tuple(b"4" in output_of(copy, name) for name in ("pages--a", "pages--b"))
        if state not in seen:
            seen.add(state)
            copy.cli("check", code=int(len(set(state)) > 1))
            copy.cli(*amend)
            assert staged_errors(copy) == []
        if all(state):
            break
    assert len(seen) == 3


def test_an_interrupt_while_commands_run_writes_nothing(repo):
    repo.commit(files=FILES)
    result = repo.cli(*FREEZE[:5], "cat {input}; kill -TERM $PPID; sleep 9", code=130)
    assert "interrupted" in result.stderr
    assert not (repo / ".golden").exists()


def test_freezing_by_force_repairs_a_damaged_member(family):
    family.write(".golden/pages--b/meta.json", "{")
    assert "MISSING" not in family.cli("check", code=2).stderr
    family.cli(*FREEZE, "--force")
    assert family.cli("check").stdout == "MATCH pages--a\nMATCH pages--b\n"


def test_a_conflict_in_a_member_is_resolved_by_an_update(family):
    for branch, text in (("side", "dos\n"), ("main", "deux\n")):
        family.git("checkout", "--quiet", "-B", branch, "main")
        family.write("in/b.txt", text)
        family.cli("check", "--update", "--reason", "translate")
        family.commit()
    family.git("merge", "side", code=1)
    family.write("in/b.txt", "both\n")
    family.cli("check", "pages", "--update")
    assert (names(family), output_of(family, "pages--b")) == (["pages--a", "pages--b"], b"both\n")
