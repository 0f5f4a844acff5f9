"""A claim that a study tests, and what one test of it found. The sentence is made last, from these."""

from typing import Literal, NamedTuple

from crosstest.records.tables import Table, Unit, count, number, text

Finding = Literal["supported", "contradicted", "inconclusive"]


class Hypothesis(NamedTuple):
    statement: str  # "Soft beats hard"
    measure: str  # what the effect is: "difference in pass@1"
    unit: Unit = "share"
    direction: Literal["positive", "negative", "near_zero"] = "positive"  # where the effect lies if the claim holds
    margin: float = 0.05  # how near to zero an interval must lie to support `near_zero`
    subject: str = "{model} on {dataset}"  # whom a comparison is about


class ClaimResult(NamedTuple):
    """One test of a hypothesis."""

    hypothesis: Hypothesis
    variant: str  # what the statement is made "for", such as "codet with 10 programs", or empty
    dataset: str
    model: str
    effect: float
    ci_low: float
    ci_high: float
    finding: Finding
    tasks: int
    p_value: float  # for an effect of zero; but if the interval is within a `near_zero` margin, for one outside it
    p_adjusted: float = float("nan")  # allowing for all the comparisons that test the hypothesis

    @property
    def statement(self) -> str:
        return self.hypothesis.statement + (f" for {self.variant}" if self.variant else "")

    @property
    def claim(self) -> str:
        return f"{self.statement} ({self.hypothesis.measure})"


CLAIMS = Table(
    "claims",
    "Every claim",
    "Effects are in the unit that ends each claim, and shares are fractions. `p adjusted` allows for the number of "
    "rows that test the same claim, and decides the finding. In a claim about a judge, `model` is the judge, and "
    "the programs of all generators are pooled, as in the table of the judges' comparisons.",
    (
        *text("claim", "dataset", "model"),
        *number("effect", interval=True),
        *text("finding"),
        *count("tasks"),
        *number("p_value", "p_adjusted"),
    ),
)
