"""The Python names that the manual shows, with the arguments by which users' programs call them."""

import inspect

import pytest

import crosstest

ARGUMENTS = {
    "Evidence": ["passed", "suites", "outputs", "programs", "cases", "logprobs", "public", "trust"],
    "Interval": ["value", "low", "high", "tasks"],
    "Judge": ["workers"],
    "interval": ["values"],
    "load": ["path"],
    "pass_at_k": ["scores", "correct", "k"],
    "pick_chances": ["scores"],
    "score_programs": ["evidence", "selector"],
}


@pytest.mark.parametrize("name", ARGUMENTS)
def test_a_name_keeps_its_arguments(name):
    shown = ARGUMENTS[name]
    assert list(inspect.signature(getattr(crosstest, name)).parameters)[: len(shown)] == shown


def test_no_other_name_is_public():
    assert set(crosstest.__all__) == {*ARGUMENTS, "SELECTORS"}


@pytest.mark.parametrize("name", ["programs", "cases", "cells", "per_task", "evidence"])
def test_a_loaded_study_keeps_its_methods(name):
    assert callable(getattr(inspect.signature(crosstest.load, eval_str=True).return_annotation, name))
