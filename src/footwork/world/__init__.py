"""The Python face of the simulation: worlds, characters, crowds, events and snapshots."""
