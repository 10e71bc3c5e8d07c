"""What earlier releases stored, in today's terms. No other module asks how old a file is.

Version 1 of models and checkpoints, and version 2 with "recipe": 1, were trained by the first method: two vectors a
word, no neighbours, and another loss. Its arrays are today's, and the plan leaves such a model untied.
"""
