"""Running a Python program against one case, in the child. `orders.py` says what each kind of cell is given."""
