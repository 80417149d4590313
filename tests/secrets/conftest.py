from tests.ledger.conftest import base

__all__ = ["base"]
