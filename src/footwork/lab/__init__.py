"""The lab: movement, root motion and single ticks, in a browser."""
