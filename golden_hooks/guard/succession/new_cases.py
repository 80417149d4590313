"""Tell a new case from a renamed one, in a test that runs every input file in a folder.

Such a test does not spell out its snapshots' names, so an edit of it can look like a rename.
"""

from __future__ import annotations

from collections import Counter
from functools import cache, cached_property

from golden_hooks.expectations.declared_tests import SourceFile, Words, words
from golden_hooks.guard.model import Address
from golden_hooks.guard.succession.changed_tests import Reading
from golden_hooks.guard.succession.moved_files import MovedFiles


class NewCases:
    def __init__(self, moved: MovedFiles) -> None:
        self._moved = moved
        self._gains = cache(self._gained_words)

    def stands_beside(self, old_name: Address, old: Reading, name: Address, new: Reading) -> bool:
        """Whether each snapshot has its own input, and nothing shows that the old one is dropped.

        It may be dropped if the test's file loses a word, or gains a word of either name. Both
        `suffix = "-v2"` and `skip("a")` may make it read `a-v2.input` in place of `a.input`.
        """
        gained = self._gains(old.owner.source, new.owner.source)
        return (
            gained is not None
            and gained.keys().isdisjoint(words(f"{old.name.text} {new.name.text}"))
            and self._moved.have_own_inputs(old_name, name)
        )

    def _gained_words(self, old: SourceFile, new: SourceFile) -> Counter[str] | None:
        """The words that a file gains outside the names of added inputs. None if it loses any."""
        if not old.word_counts <= new.word_counts:
            return None
        gained = new.word_counts - old.word_counts
        for label in (new.all_labels - old.all_labels).elements():
            if label in self._input_names:
                gained -= Counter(label)
        return gained

    @cached_property
    def _input_names(self) -> set[Words]:
        return set(map(words, self._moved.added_inputs))
