"""Driving a crowd without a player, recording it, and drawing what it did."""
