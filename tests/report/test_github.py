from golden_hooks.report import workflow
from golden_hooks.report.formats import github
from tests.report.support import APPROVE, approved, commands, rewrite, verdict_of


def test_an_annotation_has_the_file_the_lines_the_diff_and_the_command():
    finding = rewrite("a,b: 100%.txt", "x\nstd::vector 5%0A\ny\n", "x\nnew\nlines\n")
    (error,) = commands(github.render(verdict_of(finding)))
    assert error.name == "error"
    assert error.properties == {
        "title": "golden-hooks: unmarked-update",
        "file": "a,b: 100%.txt",
        "line": "2",
        "endLine": "3",
    }
    assert "2   -std::vector 5%0A\n3   -y\n  2 +new\n" in error.message
    assert error.message.endswith(f"\n{APPROVE}")


def test_the_quota_goes_to_distinct_edits_and_the_rest_is_counted():
    alike = [rewrite(f"same{n}", "a\n", "b\n") for n in range(30)]
    distinct = [rewrite(f"odd{n}", "a\n", f"x{n}\n") for n in range(12)]
    marked = approved("fine", "a\n", "b\n", "VAT rises")
    *errors, notice = commands(github.render(verdict_of(*alike, *distinct, marked)))
    assert [error.place for error in errors] == [(f"odd{n}", 1) for n in range(10)]
    assert errors[-1].message.startswith("4 more entries got no full annotation")
    assert "+x11" in errors[-1].message and "(30 places in 30 files)" in errors[-1].message
    assert notice.name == "notice" and "reason: VAT rises" in notice.message


def test_a_long_remainder_is_spread_over_half_of_the_quota():
    findings = [rewrite(f"odd{n}", "a\n", f"x{n} {'wide ' * 9}\n") for n in range(200)]
    errors = commands(github.render(verdict_of(*findings)))
    assert len(errors) == 10 and errors[4].message.endswith(APPROVE)
    assert all(workflow.message_size(error.message) <= 4096 for error in errors)
    assert all(any(f"+x{n} " in error.message for error in errors) for n in range(200))
    assert all(f"{error.place[0]}:1" in error.message for error in errors[-2:])


def test_edits_for_which_an_entrys_annotation_has_no_room_take_the_spare_quota():
    old = "".join(f"-\nrow {'x' * n}\n" for n in range(1, 61))
    new = "".join(f"-\nrow {'x' * n} {'y' * n}z\n" for n in range(1, 61))
    errors = commands(github.render(verdict_of(rewrite("a", old, new))))
    assert len(errors) > 1 and errors[1].message.startswith("More edits")
    assert all(any(f" {'y' * n}z" in error.message for error in errors) for n in range(1, 61))


def test_a_message_fits_the_runner_and_a_command_is_whole_or_absent():
    wide = rewrite("a", ("😀" * 190 + "\n") * 50, ("😎" * 190 + "\n") * 50)
    wordy = rewrite("b", "1\n", "2\n", statement="😀" * 9000, hint="approve " + "name " * 2000)
    first, second = sorted(commands(github.render(verdict_of(wide, wordy))), key=lambda c: c.place)
    assert max(workflow.message_size(c.message) for c in (first, second)) <= 4096
    assert "+😎" in first.message and first.message.endswith(APPROVE)
    assert "approve" not in second.message and "in the log" in second.message
