from hypothesis import given
from hypothesis import strategies as st

from golden_hooks.diff.words import SEARCH_LIMIT, changed_words

WORDS = ["a", "b", "1.5", " ", "\n", ",", "\udce9", "long " * (SEARCH_LIMIT // 8)]
texts = st.lists(st.sampled_from(WORDS), max_size=8).map("".join)


@given(texts, texts)
def test_applying_the_changes_to_the_old_text_gives_the_new(old, new):
    result = old
    for change in reversed(changed_words(old, new)):
        result = result[: change.old.start] + new[change.new] + result[change.old.stop :]
    assert result == new
