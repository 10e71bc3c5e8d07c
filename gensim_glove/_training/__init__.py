"""Counts to parameters: the state of a model, the schedule of blocks, and checkpoints."""
