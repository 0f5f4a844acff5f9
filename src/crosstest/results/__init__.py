"""A results folder: its layout, and the tables and claims that stages write into it."""
