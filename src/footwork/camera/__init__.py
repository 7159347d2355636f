"""A camera that follows a character, for any engine."""
