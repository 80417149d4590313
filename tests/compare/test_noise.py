import pytest
from hypothesis import given
from hypothesis import strategies as st

from golden_hooks.compare.noise import landmarks, without_noise


@pytest.mark.parametrize(
    ("references", "candidates", "explained"),
    [
        ([b"t 1 n 5", b"t 2 n 5"], [b"t 3 n 5"], True),
        ([b"t 1 n 5", b"t 2 n 5"], [b"t 3 n 6"], False),
        ([b"t=1,n=5", b"t=2,n=5"], [b"t=3,n=6"], False),
        ([b"took 0.12", b"took 0.13"], [b"took 1.50"], True),
        ([b"t 1\n", b"t 2\n"], [b"t 3\nmore\n"], False),
        ([b"t 1\nend\n", b"t 2\nend\n"], [b"t 3\n"], False),
        ([b"a\nend\n", b"a\nretry\nend\n"], [b"a\nretry\nretry\nend\n"], True),
        ([b"a\nend x\n", b"a\nretry\nend x\n"], [b"a\nretry\nend y\n"], False),
        ([b"id ab-c", b"id de"], [b"id -f--g-"], True),
        ([b"id a/b", b"id c/d", b"id e/f/g"], [b"id h"], True),
        ([b"/tmp/a/one", b"/tmp/b/one"], [b"/tmp/c/two"], False),
        ([b"a b c", b"b a c"], [b"c b a"], True),
        ([b"a b c", b"a b c"], [b"c b a"], False),
        ([b"1 s, 1 s"] * 2, [b"2 s, 1 s", b"1 s, 2 s"], True),
        ([b"1,1"] * 2, [b"2,1", b"1,2"], True),
        ([b"1 s, 1 s"] * 2, [b"2 s, 1 s", b"3 s, 1 s"], False),
        ([b"a b"] * 2, [b"a b c", b"a b d"], False),
    ],
)
def test_only_places_where_the_reference_varies_are_noise(references, candidates, explained):
    assert (without_noise(references, candidates) == references[0]) == explained


TEXT = st.text("ab1 .-\n\0é", max_size=12).map(str.encode)


@given(TEXT, TEXT, TEXT)
def test_a_steady_reference_explains_nothing_and_a_steady_line_survives(one, other, third):
    assert without_noise([one, one], [other]) == other
    references = [b"total 5\n\n" + text for text in (one, other)]
    assert without_noise(references, [b"total 6\n\n" + third]) != references[0]


def test_a_place_is_named_by_its_label_or_its_column():
    old = b'{"run_id": 17, "total_due": 5}\n1,2,3\n'
    assert landmarks(old, old.replace(b"17", b"18")) == {(b"run_id", 0)}
    assert landmarks(old, old.replace(b"5", b"9").replace(b"3", b"4")) == {
        (b"total_due", 0),
        (b"", 2),
    }
