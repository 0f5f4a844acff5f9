"""Simulations of the theory of test-driven generation."""

from crosstest.experiments.theory.tables import TABLES
from crosstest.pipeline.experiment import Experiment

EXPERIMENT: Experiment[None] = Experiment("theory", "simulate", TABLES, needs_tests=True)
