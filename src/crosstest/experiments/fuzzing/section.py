"""The report's section on new inputs."""

from crosstest.display.listings import Listing
from crosstest.display.sections import ReportSection
from crosstest.experiments.fuzzing.tables import FUZZING

SECTIONS = (
    ReportSection(
        "fuzzing",
        "New inputs",
        "The programs also ran on inputs that were made by changing those of the generated cases. Nothing is expected "
        "of them, so they count only towards agreement on outputs. The selectors' scores on this page include them.",
        (Listing(FUZZING, folded=False),),
    ),
)
