"""Ledgers in Rewind's format: is the chain sound, and was it only appended to?"""
