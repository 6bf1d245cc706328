"""Recording a graph of operations, and running it backward."""

from minitorch.autograd import functional, graph, views
from minitorch.autograd.anomaly import detect_anomaly, set_detect_anomaly
from minitorch.autograd.checking import GradcheckError, gradcheck, gradgradcheck
from minitorch.autograd.context import Context
from minitorch.autograd.engine import backward, tensor_backward
from minitorch.autograd.function import Function, ViewFunction, once_differentiable
from minitorch.autograd.grad_mode import enable_grad, is_grad_enabled, no_grad, set_grad_enabled
from minitorch.autograd.graph import Edge, Node
from minitorch.autograd.partial import grad

__all__ = [
    "Context",
    "Edge",
    "Function",
    "GradcheckError",
    "Node",
    "ViewFunction",
    "backward",
    "detect_anomaly",
    "enable_grad",
    "functional",
    "grad",
    "gradcheck",
    "gradgradcheck",
    "graph",
    "is_grad_enabled",
    "no_grad",
    "once_differentiable",
    "set_detect_anomaly",
    "set_grad_enabled",
    "tensor_backward",
    "views",
]
