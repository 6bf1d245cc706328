"""Ways to look inside the engine."""

from minitorch.debug.drawing import Drawing, draw_graph
from minitorch.debug.tracing import trace

__all__ = ["Drawing", "draw_graph", "trace"]
