from crosstest.pipeline.job import run
from crosstest.pipeline.join_shards import join_shards

run(join_shards)
