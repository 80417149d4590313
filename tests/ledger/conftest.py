import pytest

from golden_hooks.ledger.disk.folder import LedgerFolder
from tests.ledger.builder import lifecycle


@pytest.fixture
def ledger(folder):
    return LedgerFolder(str(folder.path))


@pytest.fixture
def base(repo):
    """The journal that `repo` has committed on main."""
    journal = lifecycle().write(repo)
    repo.commit("ledger")
    return journal
