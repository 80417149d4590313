"""Audit one ledger: hashes, chain, checkpoint, records and evidence."""
