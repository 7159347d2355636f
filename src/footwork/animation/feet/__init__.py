"""Feet that meet the ground, and the hips that they carry. `placing` has the order."""
