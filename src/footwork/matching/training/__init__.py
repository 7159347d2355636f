"""Trains a `LearnedModel` with PyTorch."""
