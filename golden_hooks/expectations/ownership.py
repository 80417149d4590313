"""Tell from a stored snapshot's name which test reads it, and whether that test still does.

Tools make the name from the test's titles, and add a row's name or an explicit one, which is a
string in the test. So the owner is the test that accounts for the most words of the name.
"""

from __future__ import annotations

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cached_property, lru_cache
from typing import Literal, NamedTuple

from golden_hooks.expectations.declared_tests import ANY, DeclaredTest, SourceFile, Words, words
from golden_hooks.expectations.jest import runner_neutral
from golden_hooks.expectations.model import Expectation
from golden_hooks.expectations.platforms import QUALIFIER

Fate = Literal["read", "skipped", "shadowed", "gone", "relabelled", "unasserted"]
"""`relabelled`: the test lost the row or the explicit name. `unasserted`: it lost the assertion."""

_LONGEST_LABEL = 12
"""In words."""
_SUFFIX = r"\.(?:verified|approved)(?:\.\w+)*$|(?:\.golden|\.snap|-snap)?\.\w+$"
_NUMBER = r"[-.](\d{1,4})$"
_IDS = rb"\bids\s*="
_SEGMENT_END = r"__|[./@#\[\]]"


class StoredName(NamedTuple):
    """The part of a snapshot's name that comes from its test."""

    text: str
    number: int
    """Which of the test's assertions it belongs to, counted from 1."""
    is_entry: bool
    suffix: str = ""

    @classmethod
    def of_entry(cls, entry: Expectation) -> StoredName:
        return cls(entry.test or entry.name, entry.position, True)

    @classmethod
    def of_file(cls, tail: str) -> StoredName:
        """`tail` is the file's path, without the folders that only say where snapshots are kept."""
        text = re.sub(_SUFFIX, "", re.sub(QUALIFIER, _unless_folder, tail), count=1)
        number = re.search(_NUMBER, text)
        text, count = (text[: number.start()], int(number[1])) if number else (text, 1)
        return cls(text, count, False, tail.rpartition(".")[2])


class Owner(NamedTuple):
    """The test that a name belongs to, and how many of its words that test accounts for."""

    source: SourceFile
    test: DeclaredTest | None
    """None if the name is a string outside any test, or only tells the test's file."""
    by_title: int = 0
    by_label: int = 0
    rest: Words = ()
    """The words after the titles."""
    label: Words = ()
    """The string that is the whole name, if the titles are not part of it."""

    @property
    def score(self) -> int:
        return self.by_title + self.by_label


class Suite:
    """The source files that may read one snapshot file, on one side of a change."""

    def __init__(self, sources: Sequence[SourceFile]) -> None:
        self.sources = sources
        self._by_words: defaultdict[Words, list[DeclaredTest]] = defaultdict(list)
        self._lengths: defaultdict[str, set[int]] = defaultdict(set)
        self._patterns: defaultdict[str, list[DeclaredTest]] = defaultdict(list)
        """The tests with computed titles, by the rarest of their fixed words."""
        tests = [test for source in sources for test in source.tests]
        self.running = {titles for source in sources for titles in source.running}
        self.declared = {test.titles for test in tests}
        self.computed = {test.titles for test in tests if not test.is_plain}
        self.own_titles = {titles[-1] for titles in self.running}
        uses = Counter(word for test in tests for word in test.pattern or ())
        for test in tests:
            if test.pattern is not None:
                rarest = min(filter(None, test.pattern), key=uses.__getitem__, default=ANY)
                self._patterns[rarest].append(test)
            for key in _spellings(test) if test.pattern is None else ():
                self._by_words[key].append(test)
                self._lengths[key[0]].add(len(key))

    def owner(self, name: StoredName) -> Owner | None:
        """The owner by title if there is one, and else by a string that is the whole name."""
        found = [*self._by_title(name), *self._by_pattern(name)]
        found = [_with_labels(owner) for owner in found]
        best = max(found, key=_rank, default=None)
        labelled = None if name.is_entry else self._by_label(name)
        # An explicit name may begin with a test's title by chance.
        return labelled if labelled and (not best or best.score < labelled.score) else best

    def uses(self, label: Words) -> int:
        """How many tests have this string, counting the code outside a file's tests as one."""
        return len(self._labels.get(label, ()))

    def spells_out(self, name: str) -> bool:
        """Whether this is a test's own title, or one of its strings."""
        return words(name) in self._by_words or self.uses(words(name)) > 0

    def most_uses(self, label: Words) -> int:
        """How often one test has this string, at most."""
        return self._most_uses[label]

    @cached_property
    def _most_uses(self) -> Counter[Words]:
        most: Counter[Words] = Counter()
        for source in self.sources:
            for labels in (source.shared_labels, *map(source.labels, source.tests)):
                for label, count in labels.items():
                    most[label] = max(most[label], count)
        return most

    @cached_property
    def _labels(self) -> dict[Words, list[Owner]]:
        found = defaultdict(list)
        for source in self.sources:
            places = [(test, source.labels(test)) for test in source.tests]
            for test, labels in (*places, (None, source.shared_labels)):
                for label in labels:
                    found[label].append(Owner(source, test))
        return found

    def _by_title(self, name: StoredName) -> Iterator[Owner]:
        own = words(name.text)
        for start, word in enumerate(own):
            for end in (start + length for length in self._lengths.get(word, ())):
                for test in self._by_words.get(own[start:end], ()) if end <= len(own) else ():
                    if _is_spelled(test, name, own[start:end]):
                        yield Owner(test.source, test, end - start, rest=own[end:])

    def _by_pattern(self, name: StoredName) -> Iterator[Owner]:
        own = words(name.text)
        for word in {ANY, *own} if self._patterns else ():
            for test in self._patterns.get(word, ()):
                if (rest := _gaps(test.pattern or (), own)) is not None:
                    yield Owner(test.source, test, len(own) - len(rest), rest=rest)

    def _by_label(self, name: StoredName) -> Owner | None:
        *folders, file = name.text.split("/")
        whole = (f"{file} {name.number}", file)
        spelled = (
            *(f"{one} {name.suffix}" for one in whole),
            *whole,
            *re.split(_SEGMENT_END, file),
        )
        labels = map(words, spelled)
        label = max(filter(self.uses, labels), key=len, default=None)
        if label is None:
            return None
        # In the folder of a Go test that is not among these, only a shared table can name it.
        is_others = any(re.match(r"Test[A-Z_]", folder) for folder in folders)
        owner = next((one for one in self._labels[label] if not (is_others and one.test)), None)
        return owner and owner._replace(by_label=len(label), label=label)


def fate(name: StoredName, owner: Owner, before: Suite, after: Suite) -> Fate:
    """What a change does to the snapshot that `owner` read before it."""
    heir, test = after.owner(name), owner.test
    if not (owner.by_title and test):
        return _fate_without_title(name, owner, heir, before, after)
    if heir and heir.test and _stands_for(heir, owner, before):
        if heir.test.state != "runs":
            return heir.test.state
        had, has = (one.source.labels(one)[owner.rest] for one in (test, heir.test))
        if (
            heir.by_label < owner.by_label and not _has_moved(owner, before, after)
        ) or 0 < has < had:
            return "relabelled"
        return _assertion_fate(name, owner, heir)
    # The title may have become an argument of the project's own function, or an explicit name.
    labels = {words(test.titles[-1]), *_spellings(test._replace(titles=test.titles[-1:]))}
    is_kept = any(after.uses(label) > before.uses(label) for label in labels)
    if is_kept and name.is_entry:
        is_kept = any(not labels.isdisjoint(source.shared_labels) for source in after.sources)
    return "read" if is_kept else "gone"


def _fate_without_title(
    name: StoredName, owner: Owner, heir: Owner | None, before: Suite, after: Suite
) -> Fate:
    """The fate of a name that is one of its test's strings, or that only tells the test's file."""
    test = owner.test
    if test and test.pattern and heir and heir.test and _is_other_pattern(test, heir.test):
        return "gone"
    if not owner.score:
        return "read" if after.sources and (heir or not test) else "gone"
    if heir and heir.score >= owner.score and not _lost_one_use(owner, before, after):
        return _assertion_fate(name, owner, heir)
    return "relabelled" if test and test.titles in after.running else "gone"


def _is_other_pattern(old: DeclaredTest, new: DeclaredTest) -> bool:
    return new.pattern is not None and new.titles != old.titles


def _lost_one_use(owner: Owner, before: Suite, after: Suite) -> bool:
    """Whether a test keeps the string only as something else, such as the input of its row."""
    old, new = (suite.most_uses(owner.label) for suite in (before, after))
    return 0 < new < old


def is_renamed_within_test(
    old_name: StoredName, owner: Owner, new_name: StoredName, heir: Owner
) -> bool:
    """Whether a test that keeps its title now gives one of its snapshots another name."""
    if _has_renamed_word(old_name, owner, new_name, heir):
        return True
    old, new = (one.test and one.source.outermost(one.test) for one in (owner, heir))
    if old_name.text != new_name.text and words(old_name.text) == words(new_name.text):
        # Only case or punctuation differs. That is a new row, unless the old spelling is gone.
        own = set(words(old_name.text))
        lost = owner.source.spellings - heir.source.spellings
        return any(own.issuperset(words(string)) for string in lost if words(string))
    if not (
        old and new and old.text != new.text and 0 < len(new.assertions) <= len(old.assertions)
    ):
        return False
    if old_name.text == new_name.text or (owner.label and owner.label == heir.label):
        return old_name.number == new_name.number  # It has another folder or suffix.
    if old.source.language == "python" and _gains_ids(old, new):
        return True
    # It gained rows, a hint or a subtest. Verify writes `NAME#PART` for each part of one result.
    is_bare = bool(owner.by_title) and not owner.rest and owner.test == old
    return is_bare and new_name.text.partition("#")[0] != old_name.text


def _gains_ids(old: DeclaredTest, new: DeclaredTest) -> bool:
    """Whether a table of pytest's is given `ids`, which renames all its rows."""
    had, has = (len(re.findall(_IDS, test.code.partition(b"def ")[0])) for test in (old, new))
    return has > had


def _has_renamed_word(
    old_name: StoredName, owner: Owner, new_name: StoredName, heir: Owner
) -> bool:
    """Whether the names differ in a key, a parameter or a class that the source has renamed."""
    old, new = (set(words(name.text)) for name in (old_name, new_name))
    lost, gained = old - new, {word for word in new - old if not word.isdigit()}
    # The words of titles and of strings are accounted for already.
    is_spelled_out = owner.test and owner.by_label == len(owner.rest)
    # A word that only comes or goes is a parameter, unless a string has it, as a new row would.
    is_parameter = owner.test and (lost or gained) and heir.by_label == owner.by_label
    is_replaced = (lost and gained) or (is_parameter and old - lost == new - gained)
    if is_spelled_out or not (is_replaced and lost <= set(owner.rest or old)):
        return False
    had, has = owner.source.word_counts, heir.source.word_counts
    return all(has[word] < had[word] for word in lost) and all(
        has[word] > had[word] for word in gained
    )


def _stands_for(heir: Owner, owner: Owner, before: Suite) -> bool:
    """Whether the test that a name fits after the change spells it as the old owner did."""
    assert heir.test and owner.test
    if heir.test.titles == owner.test.titles:
        return bool(heir.by_title)
    if heir.test.pattern is None:
        has_all_titles = heir.by_title == max(map(len, _spellings(heir.test)))
        return has_all_titles and heir.by_title >= owner.by_title and heir.score >= owner.score
    if owner.test.pattern is not None:
        return False  # Even another placeholder, as `$name` for `$id`, gives other names.
    numbers = sum(map(str.isdigit, heir.rest))
    return heir.test.titles not in before.running and heir.score + numbers >= owner.score


def _has_moved(owner: Owner, before: Suite, after: Suite) -> bool:
    """Whether a test's rows only moved, as into a file of their own."""
    kept = _covered(owner.rest, lambda label: after.uses(label) >= before.uses(label) > 0)
    return kept >= owner.by_label


def _assertion_fate(name: StoredName, owner: Owner, heir: Owner) -> Fate:
    old, new = owner.test, heir.test
    if not (old and new and (lost := _lost_assertions(old, new))):
        return "read"
    is_counted = old.source.language == "javascript" and old.is_plain and not owner.rest
    return "unasserted" if not new.assertions or (is_counted and name.number in lost) else "read"


@lru_cache(maxsize=64)  # A test is asked about once for each of its snapshots.
def _lost_assertions(old: DeclaredTest, new: DeclaredTest) -> frozenset[int]:
    """The numbers of the assertions that a test has lost, unless a new helper may make them."""
    is_delegated = not new.helpers <= old.helpers and new.inline_assertions <= old.inline_assertions
    return frozenset() if is_delegated else old.assertions - new.assertions


def _spellings(test: DeclaredTest) -> set[Words]:
    """The ways in which tools spell a test's titles. Only JavaScript's always have all of them."""
    titles = list(test.titles)
    if test.source.language == "rust":
        titles[-1] = titles[-1].removeprefix("test_")
    chains = [titles] if test.source.language == "javascript" else [titles, titles[-1:]]
    return {spelled for chain in chains if (spelled := words(" ".join(chain)))}


def _is_spelled(test: DeclaredTest, name: StoredName, found: Words) -> bool:
    """Where a tool keeps a title as it is, equal words are not enough."""
    if test.source.language == "rust":
        return test.titles[-1].removeprefix("test_") == name.text.partition("@")[0].split("__")[-1]
    if test.source.language == "go":
        return found in (words(" ".join(test.titles)), words(name.text))
    if not name.is_entry:
        return True
    if test.source.language != "javascript":
        return f".{name.text}".partition("[")[0].endswith(f".{test.titles[-1]}")
    title = runner_neutral(" ".join(test.titles))
    # A hint follows the title after `: ` in Jest, and after ` > ` in Vitest.
    starts = (name.text[: sign.start()] for sign in re.finditer(r": | > |$", name.text))
    return any(runner_neutral(start) == title for start in starts)


def _gaps(pattern: Words, own: Words) -> Words | None:
    """The words of a name that a pattern leaves open; None if it does not fit."""
    wanted = [word for word in reversed(pattern) if word != ANY]
    rest = []
    for word in own:
        if wanted and word == wanted[-1]:
            wanted.pop()
        else:
            rest.append(word)
    return None if wanted or (ANY in pattern and not rest) else tuple(rest)


def _with_labels(owner: Owner) -> Owner:
    if not (owner.rest and owner.test):
        return owner
    own, shared = owner.source.labels(owner.test), owner.source.shared_labels
    return owner._replace(by_label=_covered(owner.rest, lambda run: run in own or run in shared))


def _covered(rest: Words, is_label: Callable[[Words], bool]) -> int:
    """How many of the words are part of a label."""
    runs: Iterable[tuple[int, int]] = (
        (start, end)
        for start in range(len(rest))
        for end in {len(rest), *range(start + 1, min(start + _LONGEST_LABEL, len(rest)))}
    )
    return len({at for start, end in runs if is_label(rest[start:end]) for at in range(start, end)})


def _rank(owner: Owner) -> tuple[int, bool, int, bool]:
    is_fixed = owner.test is not None and owner.test.pattern is None
    return owner.by_title, is_fixed, owner.by_label, bool(owner.test and owner.test.state == "runs")


def _unless_folder(qualifier: re.Match[str]) -> str:
    """A name that is only a platform, as in `TestBuild/linux.golden`, is that of a row."""
    return qualifier[0] if qualifier[0].startswith("/") else ""
