"""Fuzzing: docs/fuzzing.md describes it."""
