"""Reading a finished study, for `crosstest.load` and the commands that change no result."""
