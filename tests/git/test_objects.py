import os

import pytest
from hypothesis import given
from hypothesis import strategies as st

from golden_hooks.common.errors import GitError, MissingHistoryError
from golden_hooks.git import objects
from golden_hooks.git.repository import Repository
from golden_hooks.git.snapshot import Listing

NAMES = st.text("ab/.\t é0", max_size=5)


@given(st.sets(NAMES.filter(bool), max_size=12), NAMES)
def test_a_listing_finds_what_a_plain_search_finds(names, wanted):
    paths = sorted(names, key=os.fsencode)
    listing = Listing(lambda: os.fsencode("".join(f"100644 ab0 0\t{p}\0" for p in paths)), 1)
    assert [p for p, _ in listing.starting_with(wanted)] == [
        p for p in paths if p.startswith(wanted)
    ]
    assert [p for p, _ in listing.containing(wanted, markers=True)] == [
        p for p in paths if wanted in p
    ]


def test_reading_ahead_keeps_the_order_and_stops_at_what_it_cannot_hold(repo, monkeypatch):
    contents = [f"{number}\n" * 2000 for number in range(95)]
    repo.commit(
        files={**{f"f{at}": content for at, content in enumerate(contents)}, "large": "l" * 20_000}
    )
    *oids, large = repo.git("rev-parse", *(f"HEAD:f{at}" for at in range(95)), "HEAD:large").split()
    monkeypatch.setattr(objects, "SIZE_LIMIT", 10_000)
    with Repository.discover(repo.path) as opened:
        store = opened.objects
        assert [data.decode() for data in store.read_ahead(oids)] == contents
        for obstacle in (large, "1" * 40):
            assert len(list(store.read_ahead([*oids[:40], obstacle, *oids[40:]]))) == 40
        assert store.sizes(oids) == list(map(len, contents))
        assert store.sizes([oids[0], large, "1" * 40]) == [4000, 20_000, None]


def test_an_oversized_or_missing_object_is_an_error_and_reading_goes_on(repo, monkeypatch):
    repo.commit(files={"small": "s", "large": "l" * 500})
    small, large = repo.git("rev-parse", "HEAD:small", "HEAD:large").split()
    monkeypatch.setattr(objects, "SIZE_LIMIT", 100)
    with Repository.discover(repo.path) as opened:
        with pytest.raises(GitError, match="larger than"):
            list(opened.objects.read_many([large, small]))
        with pytest.raises(MissingHistoryError):
            opened.objects.read("1" * 40)
        with pytest.raises(MissingHistoryError), opened.objects.open("1" * 40) as stream:
            stream.read()
        assert opened.objects.read(small) == b"s"
