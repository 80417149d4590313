"""Baselines in golden-lock's format: are they intact, and still reproduced?"""
