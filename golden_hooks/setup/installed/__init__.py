"""Detect whether a clone's hooks run golden-hooks: one module for each hook runner."""
