"""Kernels: the innermost code of an operation, which works on raw arrays and knows of no graph.

Each takes the array module, `xp`, first. Its caller has checked the other arguments already.
"""
