"""Fuzzing: docs/limits.md describes it."""
