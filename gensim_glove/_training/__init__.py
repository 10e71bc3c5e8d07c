"""Counts to parameters: the recipe, the schedule of blocks, and checkpoints."""
