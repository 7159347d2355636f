"""Levels: loading them, building them, and asking what is where."""
