"""Rigid bodies, through rapier3d, which is imported only when one is made."""
