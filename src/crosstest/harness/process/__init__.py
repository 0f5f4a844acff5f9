"""A child process within limits, and the memory through which it reports."""

SCRATCH_BYTES = 512 << 20  # for each scratch folder
