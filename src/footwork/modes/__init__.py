"""The move modes, one a file, and the settings that tune them."""
