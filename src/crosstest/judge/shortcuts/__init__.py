"""Faster ways to the verdicts of the plain path. docs/sandbox.md lists them, with the condition of each."""

from crosstest.judge.shortcuts.path import Shortcuts

__all__ = ["Shortcuts"]
