"""Right answers to chapter 12 that are written differently from the reference."""

from coursekit.model import Variant

DISPATCH = [
    Variant(
        "by a table of types",
        source="""
        import sys
        from minitorch.devices import GPU_MODULES

        def gpu_module(array):
            loaded = [sys.modules[name] for name in GPU_MODULES if name in sys.modules]
            by_type = {module.ndarray: module for module in loaded}
            if type(array) not in by_type:
                raise TypeError("not an array")
            return by_type[type(array)]
        """,
    ),
]

TRANSFER = [
    Variant(
        "with get, and to",
        source="""
        from minitorch import Tensor
        from minitorch.autograd import Function

        class Transfer(Function):
            @staticmethod
            def forward(ctx, x, xp):
                ctx.device = x.device
                return Tensor(x.array.get() if x.is_cuda else xp.array(x.array))

            @staticmethod
            def backward(ctx, grad_y):
                return grad_y.to(ctx.device), None
        """,
    ),
    Variant(
        "goes back with cpu or cuda",
        source="""
        from minitorch import Tensor
        from minitorch.autograd import Function

        class Transfer(Function):
            @staticmethod
            def forward(ctx, x, xp):
                return Tensor(x.xp.asnumpy(x.array) if x.is_cuda else xp.asarray(x.array))

            @staticmethod
            def backward(ctx, grad_y):
                return grad_y.cpu() if grad_y.is_cuda else grad_y.cuda(), None
        """,
    ),
]

TOGETHER = [
    Variant(
        "finds the tensor on the host first",
        source="""
        def bring_together(a, b):
            host, gpu = (b, a) if a.is_cuda else (a, b)
            if host.shape != ():
                raise RuntimeError(f"{host.device} and {gpu.device} do not mix")
            return a.to(gpu.device), b.to(gpu.device)
        """,
    ),
    Variant(
        "names each device by its type",
        source="""
        def bring_together(a, b):
            if (b if a.is_cuda else a).ndim > 0:
                raise RuntimeError(f"found {a.device.type} and {b.device.type}")
            return a.cuda(), b.cuda()
        """,
    ),
]

CONVERT = [
    Variant(
        "recursive",
        source="""
        def convert_tensors(module, convert):
            for parameter in module._parameters.values():
                if parameter is not None:
                    parameter.data = convert(parameter.detach())
                    if parameter.grad is not None:
                        parameter.grad = convert(parameter.grad)
            for name, buffer in list(module.named_buffers(recurse=False)):
                setattr(module, name, convert(buffer))
            for child in module.children():
                convert_tensors(child, convert)
        """,
    ),
]

SETSTATE = [
    Variant(
        "merges the state over a default",
        source="""
        def __setstate__(self, state):
            self.__dict__.update({"dim": None, **state})
        """,
    ),
]

COUNT_RIGHT = [
    Variant(
        "with Python's sum",
        source="""
        def count_right(model, batches, device):
            hits = (model(x.to(device)).argmax(-1) == y.to(device) for x, y in batches)
            return int(sum(each.sum() for each in hits))
        """,
    ),
    Variant(
        "with the indices of max",
        source="""
        def count_right(model, batches, device):
            right = 0
            for x, y in batches:
                _, guesses = model(x.to(device)).max(1)
                right = right + (guesses == y.to(device)).sum()
            return int(right)
        """,
    ),
]
