"""Hands that hold and push, climbs that fit their obstacle, and a head that looks."""
