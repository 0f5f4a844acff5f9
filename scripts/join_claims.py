from crosstest.pipeline.job import run
from crosstest.pipeline.join_claims import join_claims

run(join_claims)
