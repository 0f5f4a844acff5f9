"""A child process within limits, and the memory through which it reports."""
