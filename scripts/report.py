from crosstest.pipeline.job import run
from crosstest.report.page import write_report

run(write_report)
