"""Skeletons and clips, as arrays to load, edit and save."""
