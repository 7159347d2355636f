"""The window of `footwork play`."""
