"""The changes that people make to expectations. Each alters the values that it is given."""

from typing import NamedTuple

from tests.histories.model import COMMON, LEFT, SKIPPED, Name, path_like, siblings, stem


class Edit(NamedTuple):
    text: str
    target: Name
    rewrites: bool
    """Whether the target's value is changed or lost. If not, the edit is a free one."""
    abandons: tuple[tuple[Name, str], ...] = ()
    """The names whose snapshots stay without a running test, each with LEFT or SKIPPED."""


class Editor:
    def __init__(self, random):
        self.random = random
        self.tangled = set()
        """Families whose names no longer tell which value descends from which."""
        self.spared = set()
        """Families that must not become tangled."""
        self.contested = set()
        """Families of which a conflict kept one side's names."""
        self.favourites = []
        self.vacated = []
        self._made = 0

    def fresh(self, prefix="v"):
        self._made += 1
        return f"{prefix}{self._made}"

    def pick(self, names):
        """Mostly from a few families, so that edits meet."""
        names = sorted(names)
        near = [name for name in names if name.family in self.favourites]
        name = self.random.choice(near if near and self.random.random() < 0.7 else names)
        self.favourites = [*self.favourites[-2:], name.family]
        return name

    def any(self, values):
        """Make a random edit."""
        while True:
            (edit,) = self.random.choices(list(self.WEIGHTS), list(self.WEIGHTS.values()))
            if made := edit(self, values):
                return made

    def with_line(self, value, line, at=None):
        """`value` with one line replaced."""
        lines = value.splitlines(keepends=True) or [""]
        lines[self.random.randrange(len(lines)) if at is None else at] = f"{line}\n"
        return "".join(lines)

    def change(self, values, name=None):
        name = name or self.pick(values)
        lines = values[name].splitlines(keepends=True)
        at = self.random.randrange(len(lines) or 1)
        how = self.random.choice(("replace",) * 4 + ("insert", "remove"))
        if values[name] in COMMON and self.random.random() < 0.4:
            how, lines = "flip", [self.random.choice([it for it in COMMON if it != values[name]])]
        elif how == "remove" and len(lines) > 3:
            del lines[at]
        else:
            lines[at : at + (how != "insert")] = [f"{self.fresh()}\n"]
        values[name] = "".join(lines)
        return Edit(f"edit {name} at line {at + 1} ({how})", name, True)

    def change_alike(self, values):
        """A blanket update: one line changes wherever it stands."""
        name = self.pick(values)
        if not values[name]:
            return None
        old, new = self.random.choice(values[name].splitlines()), self.fresh()
        for other, value in values.items():
            values[other] = "".join(f"{new if x == old else x}\n" for x in value.splitlines())
        return Edit(f"replace each '{old}' with {new}", name, True)

    def add(self, values):
        beside = self.pick(values)
        new = self.fresh("n")
        if not beside.test:
            name = Name(path_like(beside, new))
        else:
            path = self.random.choice((beside.path, beside.path, path_like(beside, new)))
            name = Name(path, new, 1)
        rows = "".join(f"{new} row {n}\n" for n in range(self.random.choice((0, 1, 8))))
        values[name] = rows or self.random.choice(COMMON)
        self.favourites.append(name.family)
        return Edit(f"add {name}", name, False)

    def delete(self, values, name=None):
        """A file, or a test's last entry."""
        name = siblings(values, name or self.pick(values))[-1]
        if len({other.path for other in values if bool(other.test) == bool(name.test)}) < 2:
            return None
        del values[name]
        self.vacated.append(name)
        return Edit(f"delete {name}", name, True)

    def delete_first(self, values):
        """A test's first assertion goes, so its other entries move up."""
        names = siblings(values, self.pick(values))
        if len(names) < 2 or not self._tangle(names[0]):
            return None
        values.update(zip(names, [values[name] for name in names[1:]], strict=False))
        del values[names[-1]]
        return Edit(f"delete {names[0]}, and renumber", names[-1], True)

    def move(self, values, name, ways=("test", "test", "file", "across")):
        """Rename a plain file, a test or a whole file of tests. Returns the new name of `name`."""
        suffix = self.fresh("-r")
        how = self.random.choice(ways)
        path = path_like(name, stem(name.path) + suffix)
        if not name.test or how == "file":
            moves = {old: old._replace(path=path) for old in values if old.path == name.path}
        else:
            path, test = name.path, stem(name.test) + suffix
            if how == "across":
                path = self.random.choice(sorted({other.path for other in values if other.test}))
                test = name.family + suffix
            moves = {old: Name(path, test, old.number) for old in siblings(values, name)}
        for old, new in moves.items():
            values[new] = values.pop(old)
        self.vacated.append(name)
        return moves[name]

    def rename(self, values, name=None):
        name = name or self.pick(values)
        return Edit(f"rename {name} to {self.move(values, name)}", name, False)

    def rename_and_change(self, values, name=None):
        name = name or self.pick(values)
        changed = self.change(values, self.move(values, name))
        return Edit(f"rename {name}, and {changed.text}", name, True)

    def move_and_abandon(self, values, name):
        """Rename a test or its file, or skip and copy the test, so that its snapshots stay.

        Returns the new name of `name`, and what is abandoned.
        """
        is_skipped = name.is_inline or (name.test and self.random.random() < 0.25)
        before = set(values)
        new = self.move(values, name, ("test",) if is_skipped else ("test", "file"))
        self.vacated.remove(name)
        fate = SKIPPED if is_skipped else LEFT
        return new, tuple((old, fate) for old in sorted(before - values.keys()))

    def _pick_tested(self, values):
        return self.pick(name for name in values if name.source)

    def rename_and_abandon(self, values, name=None):
        name = name or self._pick_tested(values)
        new, abandons = self.move_and_abandon(values, name)
        return Edit(f"rename {name} to {new}, {abandons[0][1]}", name, False, abandons)

    def rename_abandon_and_change(self, values, name=None):
        name = name or self._pick_tested(values)
        new, abandons = self.move_and_abandon(values, name)
        text = f"rename {name}, {abandons[0][1]}, and {self.change(values, new).text}"
        return Edit(text, name, True, abandons)

    def abandon(self, values):
        """A test is deleted or skipped, and nothing takes its place."""
        names = siblings(values, self._pick_tested(values))
        if not self._tangle(names[0]):
            return None
        fate = SKIPPED if names[0].is_inline else LEFT
        for name in names:
            del values[name]
        return Edit(f"{names[0]} is {fate}", names[0], False, tuple((it, fate) for it in names))

    def renumber(self, values):
        """A new assertion among a test's others."""
        names = siblings(values, self.pick(values))
        if not names[0].test or not self._tangle(names[0]):
            return None
        texts = [values.pop(name) for name in names]
        at = self.random.randrange(len(texts) + 1)
        texts.insert(at, f"{self.fresh()}\n")
        values.update({names[0]._replace(number=n): text for n, text in enumerate(texts, 1)})
        return Edit(f"new assertion {at + 1} in {names[0]}", names[0], False)

    def add_again(self, values):
        """Another value under a name that was deleted or moved away."""
        gone = [name for name in self.vacated if name not in values]
        gone = [
            name for name in gone if not name.test or name.number == 1 + len(siblings(values, name))
        ]
        if not gone or not self._tangle(name := gone[-1]):
            return None
        values[name] = f"{self.fresh()}\n"
        return Edit(f"add {name} again", name, True)

    def contest(self, families):
        self.tangled.update(families)
        self.contested.update(families)

    def _tangle(self, name):
        if name.family in self.spared:
            return False
        self.tangled.add(name.family)
        return True

    WEIGHTS = {  # noqa: RUF012
        change: 10,
        change_alike: 1,
        add: 2,
        delete: 2,
        delete_first: 1,
        rename: 3,
        rename_and_change: 3,
        rename_and_abandon: 2,
        rename_abandon_and_change: 2,
        abandon: 1,
        renumber: 3,
        add_again: 2,
    }
