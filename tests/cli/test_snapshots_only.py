"""A team that only has Jest snapshots never needs the words of the product's other jobs."""

import re

import pytest

OTHER_JOBS = re.compile("(?i)baseline|ledger|journal|rewind|freeze|frozen")
SNAPSHOT = "__snapshots__/cart.test.js.snap"


def snapshot(total):
    return f"// Jest Snapshot v1, https://goo.gl/fbAQLP\n\nexports[`total 1`] = `{total}`;\n"


def lines_about_other_jobs(texts):
    return [line for text in texts for line in text.splitlines() if OTHER_JOBS.search(line)]


def test_from_init_to_uninstall(repo):
    repo.commit("start", {SNAPSHOT: snapshot(119), ".husky/pre-commit": "true\n"})
    met = []

    def run(*commands):
        met.extend(repo.cli(*command.split(), code=None).output for command in commands)

    run("doctor", "verify", "init --suggested", "init --ci gitlab")
    met += map(repo.read, repo.git("ls-files", "--others", "--modified").splitlines())
    met.append(repo.read(".git/hooks/pre-commit"))
    repo.commit("guard")
    run("doctor", "diff", "review")
    run(*(f"{command} nope" for command in ("diff", "review", "restore", "log")), "log ../x")
    repo.write(SNAPSHOT, snapshot(121))
    met.append(repo.run("git", "commit", "-am", "Raise VAT", code=1).output)
    run("verify --format markdown", "review", "approve nope --reason VAT")
    run("approve --all --reason VAT")
    repo.commit("Raise VAT")
    run("verify --base HEAD~1 --all", "backtest", "uninstall")

    assert "unmarked-update" in "".join(met) and "APPROVED" in "".join(met)
    assert lines_about_other_jobs(met) == []


@pytest.mark.parametrize("job", ["every day", "setting up"])
def test_help_keeps_the_other_jobs_under_their_own_headings(folder, job):
    listed = folder.cli("--help").stdout.partition(f"{job}:\n")[2].partition("\n\n")[0]
    helps = [folder.cli(line.split()[0], "--help").stdout for line in listed.splitlines()]
    general = [re.sub(r"(?s)only if you pin commands.*(?=example:)", "", text) for text in helps]
    assert len(general) > 3 and lines_about_other_jobs([listed, *general]) == []


def test_check_points_to_verify(repo):
    assert "to check snapshots, run: golden-hooks verify" in repo.refuses("check")
