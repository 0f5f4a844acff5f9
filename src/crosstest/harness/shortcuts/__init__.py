"""The part of the judge's shortcuts that runs inside the container."""
