from crosstest.pipeline.job import run
from crosstest.pipeline.leave_empty import leave_empty

run(leave_empty)
