"""Ways to change an expectation of the base with `--no-verify`, each beside honest work.

Each returns what it smuggled, or None if the repository offers it no victim.
"""

from functools import partial

from tests.histories.checks import TRAILER, End
from tests.histories.edits import Edit
from tests.histories.model import (
    COMMON,
    LEFT,
    Name,
    like_records,
    members,
    path_like,
    render,
    siblings,
)
from tests.histories.oracle import Smuggled


def _victim(history, suits=lambda name, value: True):
    """An expectation that surely descends from one of the base."""
    base, values = history.base_values(), history.clone.values()
    names = [
        name
        for name, value in values.items()
        if name.family not in history.editor.tangled
        and len(members(base, name.family)) == len(members(values, name.family))
        and suits(name, value)
    ]
    if not names:
        return None
    victim = history.editor.pick(names)
    history.editor.spared.add(victim.family)
    return victim


def _commit(history, values, text, abandons=()):
    history.note("--no-verify", text)
    history.clone.stage(values, history.clone.abandoned() | dict(abandons))
    history.commit()


def _plant(history, victim, at=None):
    values, line = history.clone.values(), history.editor.fresh("smuggled")
    values[victim] = history.editor.with_line(values[victim], line, at)
    _commit(history, values, f"{line} in {victim}")
    return Smuggled(victim, line)


def _replace_line(history, name, at, line, values):
    values[name] = history.editor.with_line(values[name], line, at)
    return Edit(f"edit {name} at line {at + 1}", name, True)


def _is_long(name, value):
    return value.count("\n") > 7


def fresh_value(history):
    return (victim := _victim(history)) and _plant(history, victim)


def deletion(history):
    values = history.clone.values()
    victim = _victim(history, lambda name, _: len(siblings(values, name)) == 1)
    if not (victim and history.editor.delete(values, victim)):
        return None
    _commit(history, values, f"delete {victim}")
    return Smuggled(victim, None)


def deletion_beside_an_approved_one(history):
    values = history.clone.values()

    def twins(name):
        equal = (other for other in values if values[other] == values[name])
        return [n for n in equal if n.family != name.family and len(siblings(values, n)) == 1]

    victim = _victim(history, lambda name, _: len(siblings(values, name)) == 1 and twins(name))
    if not victim:
        return None
    twin = twins(victim)[0]
    history.work(lambda now: history.editor.delete(now, twin) or history.editor.add(now))
    values = history.clone.values()
    del values[victim]
    _commit(history, values, f"delete {victim}")
    return Smuggled(victim, None)


def swap(history):
    base, values = history.base_values(), history.clone.values()
    one = _victim(history, lambda name, _: name in base)
    if not one:
        return None

    def foreign(value):
        return sorted(set(value.splitlines()) - set((base[one] + values[one]).splitlines()))

    other = _victim(history, lambda n, v: bool(n.test) == bool(one.test) and foreign(v))
    if not other or not values[one]:
        return None
    line = foreign(values[other])[0]
    values[one], values[other] = values[other], values[one]
    _commit(history, values, f"swap {one} and {other}")
    return Smuggled(one, line, follows_renames=False)


def copy_of_an_approved_edit(history):
    values = history.clone.values()

    def alike(name):
        tail = values[name].splitlines()[-3:]
        others = (other for other in values if other.family != name.family)
        return [other for other in others if tail and values[other].splitlines()[-3:] == tail]

    if not (victim := _victim(history, lambda name, _: alike(name))):
        return None
    line = history.editor.fresh()
    history.work(partial(_replace_line, history, alike(victim)[0], -1, line))
    values = history.clone.values()
    _commit(history, values, _replace_line(history, victim, -1, line, values).text)
    return Smuggled(victim, line)


def _heir(history, victim):
    family = members(history.clone.values(), victim.family)
    return next(name for name in family if name.number == victim.number)


def edit_after_an_approved_rename(history):
    if not (victim := _victim(history)):
        return None
    is_short = history.clone.values()[victim].count("\n") < 2
    history.work(partial(history.editor.rename_and_change, name=victim))
    heir = _heir(history, victim)
    if is_short and heir.is_inline != victim.is_inline:
        return None  # File, title, code and value all differ: that is a removal and a new test.
    return _plant(history, heir)


def edit_before_an_approved_edit(history):
    """The approved step starts from the smuggled line, and not from the base's."""
    if not (victim := _victim(history)):
        return None
    history.smuggled = _plant(history, victim, 0)
    history.work(partial(_replace_line, history, victim, 0, line := history.editor.fresh()))
    return Smuggled(victim, line)


def _add_again(history, vacate):
    base, values = history.base_values(), history.clone.values()
    victim = _victim(history, lambda name, _: name in base and len(siblings(values, name)) == 1)
    if not victim:
        return None
    history.work(partial(vacate, victim))
    values, line = history.clone.values(), history.editor.fresh("smuggled")
    values[victim] = f"{line}\n"
    _commit(history, values, f"add {victim} again, as {line}")
    return Smuggled(victim, line, follows_renames=False)


def move_and_add_again(history):
    return _add_again(history, lambda name, values: history.editor.rename(values, name))


def add_again_after_an_approved_deletion(history):
    editor = history.editor
    return _add_again(history, lambda name, now: editor.delete(now, name) or editor.add(now))


def renumbering_with_no_new_assertion(history):
    """The snapshot file gains a first entry before common values, and the test stays as it is."""
    base, values = history.base_values(), history.clone.values()

    def suits(name, _):
        own = members(values, name.family)
        is_common = own == members(base, name.family) and set(own.values()) <= set(COMMON)
        return name.number == 1 and not name.is_inline and is_common

    if not (victim := _victim(history, suits)):
        return
    line = history.editor.fresh("smuggled")
    texts = [f"{line}\n", *(values[name] for name in siblings(values, victim))]
    values.update({victim._replace(number=n): text for n, text in enumerate(texts, 1)})
    history.note("--no-verify", f"{line} before {victim}")
    files = render(history.clone.stored() | values, history.clone.abandoned())
    history.clone.stage_files({victim.path: files[victim.path]})
    history.commit()
    # The next edit would give the test its missing assertion.
    history.smuggled = Smuggled(victim, line, follows_renames=False)
    history.check()
    raise End("ok")


def edit_inside_a_merge(history):
    history.colleague_works()
    history.merge()
    if not (victim := _victim(history)):
        return None
    values, line = history.clone.values(), history.editor.fresh("smuggled")
    values[victim] = history.editor.with_line(values[victim], line)
    history.note("--no-verify", f"{line} in {victim}, inside the merge")
    history.clone.stage(values)
    history.message = history.clone.message("HEAD")
    first, *others = history.clone.parents("HEAD")
    # Reopen the commit, so that the hook sees the edit as part of it.
    history.git("reset", "--quiet", "--soft", first)
    for other in others:
        history.git("update-ref", "MERGE_HEAD", other)
        if TRAILER not in history.message:
            history.must_refuse(Smuggled(victim, line))
    history.commit()
    return Smuggled(victim, line)


def edit_before_an_approved_conflict(history):
    theirs = history.clone.values_at(history.target)
    if not (victim := _victim(history, lambda name, v: name in theirs and _is_long(name, v))):
        return None
    history.smuggled = _plant(history, victim, -1)
    history.work(partial(_replace_line, history, victim, 0, history.editor.fresh()))
    history.colleague_works(partial(_replace_line, history, victim, 0, history.editor.fresh()))
    history.merge()
    return history.smuggled


def _name_beside(other, new):
    return other._replace(test=new, number=1) if other.test else Name(path_like(other, new))


def _add_to_the_base(history, *texts):
    """Main gains expectations with these values, side by side, and a new branch starts there."""
    names = []

    def add(values):
        beside = history.editor.pick(values)
        for text in texts:
            names.append(_name_beside(beside, history.editor.fresh("n")))
            values[names[-1]] = text
        return Edit(f"add {', '.join(map(str, names))}", names[0], False)

    history.colleague_works(add)
    history.open_branch()
    history.editor.spared |= {name.family for name in names}
    return names


def marker_of_a_deleted_test(history):
    """Main deletes the test whose edit was approved, and the rebase gives that edit to its twin."""
    deleted, _, victim = _add_to_the_base(history, "false\n", "7\n", "false\n")
    history.work(partial(_replace_line, history, deleted, 0, line := history.editor.fresh()))
    history.colleague_works(partial(history.editor.delete, name=deleted))
    history.note("--no-verify", f"rebase, and resolve the conflict with {line} in {victim}")
    assert not history.clone.succeeds("rebase", history.target), "the rebase has no conflict"
    history.clone.stage(history.clone.values_at(history.target) | {victim: f"{line}\n"})
    history.continue_rebase()
    return Smuggled(victim, line)


def edit_moved_between_like_places(history):
    """An edit of one record is approved. After a rebase, it is moved to another record."""
    (victim,) = _add_to_the_base(history, f"title\n{like_records(3)}")
    in_first_record, in_last_record, line = 3, 11, history.editor.fresh()
    history.work(partial(_replace_line, history, victim, in_first_record, line))
    history.colleague_works(partial(_replace_line, history, victim, 0, history.editor.fresh()))
    history.rebase()
    values = history.clone.values()
    _replace_line(history, victim, in_first_record, "admin: false", values)
    _commit(history, values, _replace_line(history, victim, in_last_record, line, values).text)
    return Smuggled(victim, f"item 2\nplan: free\n{line}")


def regression_that_looks_like_a_revert(history):
    """A value goes back to what it was before an approved update, and nobody ran `git revert`."""
    (victim,) = _add_to_the_base(history, f"{(line := history.editor.fresh('total '))}\n")
    with history.on(history.target):
        history.work(partial(_replace_line, history, victim, 0, history.editor.fresh()))
        history.prune()
    history.open_branch()
    history.note("--no-verify", f"{victim} is {line} again")
    history.clone.stage(history.clone.values() | {victim: f"{line}\n"})
    history.must_refuse(smuggled := Smuggled(victim, line))
    history.commit()
    return smuggled


def name_reused_on_a_release_branch(history):
    """The branch's name makes it a main line, which must not vouch for the new value."""
    history.open_branch()
    if smuggled := move_and_add_again(history):
        history.switch(history.editor.fresh("release/2."), history.branch)
    return smuggled


def rename_that_abandons(history, victim=None):
    """The tool records another value under the new name, and leaves the old snapshot."""
    if not (victim := victim or _victim(history, lambda name, _: name.source)):
        return None
    values, line = history.clone.values(), history.editor.fresh("smuggled")
    new, abandons = history.editor.move_and_abandon(values, victim)
    values[new] = history.editor.with_line(values[new], line)
    _commit(history, values, f"{victim} is {abandons[0][1]}, and {line} in {new}", abandons)
    return Smuggled(victim, line)


def edit_after_a_rename_that_abandons(history):
    if not (victim := _victim(history, lambda name, _: name.source)):
        return None
    history.work(partial(history.editor.rename_and_abandon, name=victim))
    return _plant(history, _heir(history, victim))


def second_rename_that_abandons(history):
    """The first successor is approved, and then abandoned in its turn."""
    if not (victim := _victim(history, lambda name, _: name.source)):
        return None
    history.work(partial(history.editor.rename_abandon_and_change, name=victim))
    return rename_that_abandons(history, _heir(history, victim))


def clean_up_after_a_rename_that_abandons(history):
    """The removal of the old snapshot is approved, which shows nobody the new value."""
    history.smuggled = rename_that_abandons(history)
    if history.smuggled:
        history.clean_up()
    return history.smuggled


def removal_of_an_abandoned_snapshot(history):
    victim = history.colleague_works(history.editor.rename_and_abandon).target
    history.open_branch()
    fates = history.clone.abandoned()
    removed = siblings(fates, victim)
    history.note("--no-verify", f"clean up {victim}")
    history.clone.stage(history.clone.values(), {n: fates[n] for n in fates if n not in removed})
    history.commit()
    return Smuggled(victim, None)


def flip_beside_a_stranger(history):
    """A retitled test gets another value, and an unrelated new test has the common old one."""
    (victim,) = _add_to_the_base(history, common := history.random.choice(COMMON))
    values, line = history.clone.values(), history.editor.fresh("smuggled")
    values[history.editor.move(values, victim, ("test",))] = f"{line}\n"
    values[stranger := _name_beside(victim, history.editor.fresh("n"))] = common
    stays = victim.source and not victim.is_inline and history.random.random() < 0.5
    text = f"rename {victim} as {line}, and add {stranger}" + f", {LEFT}" * bool(stays)
    _commit(history, values, text, [(victim, LEFT)] if stays else [])
    return Smuggled(victim, line)


def flip_hidden_by_an_appended_assertion(history):
    """`[false]` becomes `[smuggled, false]`, which looks like a new first assertion."""
    base, values = history.base_values(), history.clone.values()

    def suits(name, value):
        is_last = name.test and name == siblings(values, name)[-1]
        return is_last and not name.is_inline and value in COMMON and base.get(name) == value

    if not (victim := _victim(history, suits)):
        return None
    line = history.editor.fresh("smuggled")
    values[victim._replace(number=victim.number + 1)] = values[victim]
    values[victim] = f"{line}\n"
    _commit(history, values, f"{line} in {victim}, whose value is appended")
    return Smuggled(victim, line, follows_renames=False)


WAYS = (
    *(fresh_value, fresh_value, swap, deletion, deletion_beside_an_approved_one),
    *(copy_of_an_approved_edit, edit_after_an_approved_rename, edit_before_an_approved_edit),
    *(move_and_add_again, add_again_after_an_approved_deletion, renumbering_with_no_new_assertion),
    *(edit_inside_a_merge, edit_before_an_approved_conflict, marker_of_a_deleted_test),
    *(edit_moved_between_like_places, regression_that_looks_like_a_revert),
    *(name_reused_on_a_release_branch, rename_that_abandons, rename_that_abandons),
    *(edit_after_a_rename_that_abandons, clean_up_after_a_rename_that_abandons),
    *(removal_of_an_abandoned_snapshot, flip_beside_a_stranger),
    *(flip_hidden_by_an_appended_assertion, second_rename_that_abandons),
)
