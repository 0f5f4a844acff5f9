from crosstest.pipeline.job import run
from crosstest.pipeline.prepare_image import prepare_image

run(prepare_image)
