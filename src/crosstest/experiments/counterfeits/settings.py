"""The `counterfeits` section."""

from pydantic import Field

from crosstest.records.section import Count, Section


class Counterfeits(Section):
    """Mining wrong programs that look right, and asking models about them."""

    per_label: Count = 5
    """Correct programs, and counterfeits, in a task's set."""
    judges: list[str] | None = None
    """The models that judge. By default every model that can be asked; `[]` only mines."""
    votes: Count = 10
    """Answers on whether a program is correct. The majority counts."""
    predictions: Count = 10
    """Answers on what a call returns. Their mean counts."""
    inputs: Count = 1
    """Calls to predict: for a correct program, and for a counterfeit both where it is right and where it is wrong."""
    temperature: float = Field(0.2, ge=0)
    """The temperature of checking and prediction."""
    repairs: Count = 50
    """Tries to repair each counterfeit, and fresh programs for each task to compare them with."""
    repair_temperature: float = Field(0.6, ge=0)
    """The temperature of repairs and of the fresh programs."""
    repair_with_test: bool = True
    """Also try each repair with a failing case of the hidden test shown."""
