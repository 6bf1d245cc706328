"""Wrong answers to chapter 12 that learners write, each with its hint."""

from coursekit.model import Mistake, edits_of

DISPATCH = edits_of(
    """
    import sys
    from minitorch.devices import GPU_MODULES

    def gpu_module(array):
        for name in GPU_MODULES:
            module = sys.modules.get(name)
            if module is not None and isinstance(array, module.ndarray):
                return module
        raise TypeError(f"expected an array of NumPy or of a GPU, not {type(array).__name__}")
    """,
    Mistake(
        "imports each module",
        {"sys.modules.get(name)": "importlib.import_module(name)"},
        imports="import importlib",
        hint="Your code tries to import CuPy. Most machines have none, and where there is one, "
        "importing it is slow. If nobody has imported it, can this be one of its arrays?",
        error="No module named 'cupy'",
    ),
    Mistake(
        "expects each module to be there",
        {"sys.modules.get(name)": "sys.modules[name]"},
        hint="sys.modules holds only what has been imported. Pass over a name that is not in it.",
        error="KeyError: 'cupy'",
    ),
    Mistake(
        "takes the first module that is there",
        {" and isinstance(array, module.ndarray)": ""},
        hint="A module is returned for something that is not one of its arrays. Both modules may "
        "be imported at once, and each one's ndarray is the class of its own arrays.",
    ),
    Mistake(
        "returns None for anything else",
        {"raise TypeError(": "print("},
        hint="None is returned for something that is no GPU array. It would fail later, far from "
        "its cause, so raise here.",
    ),
    Mistake(
        "gives up after the first module",
        {"    raise TypeError": "        raise TypeError"},
        hint="TypeError is raised for an array that does belong to one of the modules. Does your "
        "loop go on past a module that is absent or is not the owner? And does it test against "
        "the module's class ndarray?",
    ),
    Mistake(
        "compares where the classes are defined",
        {
            "isinstance(array, module.ndarray)": "type(array).__module__ == "
            "module.ndarray.__module__"
        },
        hint="An object is accepted whose class is only defined in the same module as ndarray. "
        "One module holds many classes. Test the class itself, and not its __module__.",
    ),
)

TRANSFER = edits_of(
    """
    import numpy as np
    from minitorch import Tensor
    from minitorch.autograd import Function

    class Transfer(Function):
        @staticmethod
        def forward(ctx, x, xp):
            ctx.source_xp = x.xp
            return Tensor(x.xp.asnumpy(x.array) if xp is np else xp.asarray(x.array))

        @staticmethod
        def backward(ctx, grad_y):
            return Transfer.apply(grad_y, ctx.source_xp), None
    """,
    Mistake(
        "leaves the gradient where it is",
        {"Transfer.apply(grad_y, ctx.source_xp)": "grad_y"},
        hint="The gradient is returned on the wrong device. Its values need no change, but it has "
        "to go back to where x came from, in either direction.",
        error="returned a gradient on",
    ),
    Mistake(
        "uses asarray both ways",
        {"x.xp.asnumpy(x.array) if xp is np else ": ""},
        hint="NumPy cannot fetch an array from the GPU. The GPU's own module has to hand it over.",
        error="NumPy cannot read",
    ),
    Mistake(
        "moves the gradient as a raw array",
        {"apply(grad_y": "forward(Context(Transfer, ()), grad_y"},
        imports="from minitorch.autograd import Context",
        hint="The gradient arrives without its graph, so a second derivative would stop at the "
        "transfer. You have a Function that moves tensors.",
    ),
    Mistake(
        "asks NumPy for asnumpy",
        {"x.xp.asnumpy": "xp.asnumpy"},
        hint="Going to the host, xp is NumPy. asnumpy belongs to the module that x is leaving.",
        error="no attribute 'asnumpy'",
    ),
)

_FIRST, _SECOND = "a.ndim == 0 and not a.is_cuda", "b.ndim == 0 and not b.is_cuda"

TOGETHER = edits_of(
    """
    def bring_together(a, b):
        if a.ndim == 0 and not a.is_cuda:
            return a.to(b.device), b
        if b.ndim == 0 and not b.is_cuda:
            return a, b.to(a.device)
        raise RuntimeError(f"expected tensors on one device, and found {a.device} and {b.device}")
    """,
    Mistake(
        "moves whatever is on the host",
        {_FIRST: "not a.is_cuda", _SECOND: "not b.is_cuda"},
        hint="A tensor with an axis is let through. Only a 0-d tensor on the host may be moved "
        "automatically. Copying a whole tensor at every step would be slow, and nobody would find "
        "out why.",
    ),
    Mistake(
        "lets a number leave the GPU",
        {_FIRST: "a.ndim == 0", _SECOND: "b.ndim == 0"},
        hint="A 0-d tensor is moved off the GPU. It has to stay there: fetching it would make the "
        "host wait, and the work would fall back to the CPU unnoticed.",
    ),
    Mistake(
        "goes by the number of elements",
        {"a.ndim == 0": "a.numel() == 1", "b.ndim == 0": "b.numel() == 1"},
        hint="A tensor of shape (1,) is taken for a single number. It has an axis, and may be a "
        "batch of one. The rule is for tensors with no axes.",
    ),
    Mistake(
        "swaps the two",
        {"return a, b.to(a.device)": "return b.to(a.device), a"},
        hint="You swapped the two tensors. Return them in the order that they came: a − b is not "
        "b − a.",
    ),
    Mistake(
        "expects a tensor to move in place",
        {"a.to(b.device), b": "a, b", "a, b.to(a.device)": "a, b"},
        hint="Nothing has moved. A tensor's .to() and .cuda() return a copy, and leave the tensor "
        "where it is.",
    ),
    Mistake(
        "takes the other tensor's dtype",
        {"a.to(b.device)": "a.to(b.device, b.dtype)", "b.to(a.device)": "b.to(a.device, a.dtype)"},
        hint="The moved number is also converted to the other tensor's dtype. Change only its "
        "device: type promotion is a later step, with rules of its own.",
    ),
    Mistake(
        "moves only a",
        {"b.ndim == 0 and not b.is_cuda": "False"},
        hint="It works when a is the number on the host, and raises when b is. Either may be the "
        "one that moves.",
    ),
    Mistake(
        "rebuilds a constant from its item",
        source="""
        from minitorch import tensor

        def bring_together(a, b):
            def moved(x):
                return x.cuda() if x.requires_grad else tensor(x.item(), device="cuda")

            if (b if a.is_cuda else a).ndim:
                raise RuntimeError(f"found tensors on {a.device} and on {b.device}")
            return (a, moved(b)) if a.is_cuda else (moved(a), b)
        """,
        hint="A number that needs no gradient arrives with the default dtype. A Python number has "
        "forgotten which dtype it had: move the tensor itself.",
    ),
)

CONVERT = edits_of(
    """
    def convert_tensors(module, convert):
        for parameter in module.parameters():
            grad = parameter.grad
            parameter.data = convert(parameter.data)
            parameter.grad = None if grad is None else convert(grad)
        for each in module.modules():
            for name, buffer in each._buffers.items():
                if buffer is not None:
                    each._buffers[name] = convert(buffer)
    """,
    Mistake(
        "makes new parameters",
        source="""
        def convert_tensors(module, convert):
            for each in module.modules():
                for name, old in each._parameters.items():
                    if old is not None:
                        new = each._parameters[name] = type(old)(convert(old.data))
                        new.grad = None if old.grad is None else convert(old.grad)
                for name, buffer in each._buffers.items():
                    each._buffers[name] = None if buffer is None else convert(buffer)
        """,
        hint="The module has moved, but an optimizer that was made earlier still holds the old "
        "parameters, and would train those. Change what each one holds, not which object it is.",
    ),
    Mistake(
        "forgets the gradients",
        {"parameter.grad = None if grad is None else convert(grad)": "pass"},
        hint="The parameter has moved, and its gradient has not. The next step would mix them.",
    ),
    Mistake(
        "converts the gradient first",
        {
            "grad = parameter.grad": "grad = parameter.grad\n"
            "        parameter.grad = None if grad is None else convert(grad)"
        },
        hint="A gradient is assigned that does not match its parameter's dtype or device. Convert "
        "the parameter first, and then its gradient in the same way.",
        error=r"\.grad must",
    ),
    Mistake(
        "forgets the buffers",
        {"in module.modules()": "in ()"},
        hint="The buffer is left as it was. It is no parameter, but forward uses it all the same. "
        "convert returns a new tensor, which has to be stored in the module's registry.",
    ),
    Mistake(
        "converts only the top module's buffers",
        {"in module.modules()": "in [module]"},
        hint="The buffers of the modules below are left as they were. parameters() goes to any "
        "depth, but _buffers holds only one module's own.",
    ),
    Mistake(
        "converts a buffer that is None",
        {"buffer is not None": "True"},
        hint="Your code uses a None as if it were a tensor or a module. A parameter's .grad may "
        "be None, and so may any entry of the three registries. Leave those as they are.",
        error="'NoneType' object has no attribute",
    ),
    Mistake(
        "only renames the loop's variable",
        {"parameter.data = convert(parameter.data)": "parameter = convert(parameter.data)"},
        hint="The module's parameters are left as they were. convert returns a new tensor, and "
        "assigning that to a variable of your own changes nothing in the module.",
    ),
    Mistake(
        "drops the gradients",
        {"None if grad is None else convert(grad)": "None"},
        hint="The gradients are gone. A step() may follow the conversion, so each has to be "
        "converted and kept.",
    ),
    Mistake(
        "skips frozen parameters",
        {"in module.parameters()": "in [p for p in module.parameters() if p.requires_grad]"},
        hint="A parameter that does not require gradients is left as it was. Forward still uses "
        "it, so it has to be converted too.",
    ),
    Mistake(
        "drops a frozen parameter's gradient",
        {"grad is None else": "grad is None or not parameter.requires_grad else"},
        hint="A frozen parameter's gradient is not converted. It may have been frozen after "
        "backward, so only .grad says whether it has one.",
    ),
    Mistake(
        "visits a shared buffer once",
        {
            "    for each in": "    seen = []\n    for each in",
            "is not None:": "is not None and not any(buffer is old for old in seen):\n"
            "                seen.append(buffer)",
        },
        hint="A buffer that two modules share is converted in only one. A parameter changes in "
        "place, so once is enough, but a buffer is replaced, in each registry that has it.",
    ),
)

SETSTATE = edits_of(
    """
    def __setstate__(self, state):
        vars(self).update(state)
        if "dim" not in state:
            self.dim = None
    """,
    Mistake(
        "always resets dim",
        {'"dim" not in state': "True"},
        hint="The saved dim is replaced by None. That default is only for a layer that was saved "
        "without one.",
    ),
    Mistake(
        "takes 0 for missing",
        {'"dim" not in state': 'not state.get("dim")'},
        hint="dim=0 is taken for a missing dim, and it is a real axis. Ask whether the name is "
        "there, not whether its value is true.",
    ),
    Mistake(
        "restores dim alone",
        {"vars(self).update(state)": 'self.dim = state.get("dim")'},
        hint="__init__ has not run, so the layer has nothing but what you give it: no _parameters, "
        "no _modules, and no training flag. Restore all of the state.",
    ),
    Mistake(
        "fills nothing in",
        {"self.dim = None": "pass"},
        hint="The layer has no dim of its own. It was saved before there was one, and forward is "
        "going to read it.",
    ),
    Mistake(
        "defaults to the last axis",
        {"self.dim = None": "self.dim = -1"},
        hint="A missing dim becomes −1. An old layer has to behave as Softmax() does today: which "
        "dim does that have?",
    ),
    Mistake(
        "runs __init__ for an old layer",
        {"self.dim = None": "self.__init__()"},
        hint="An old layer comes back as a new one, as if __init__ had run last. Only dim is "
        "missing: its mode, and all else that was saved, have to be kept.",
    ),
    Mistake(
        "leaves out what is None",
        {
            "update(state)": "update({k: v for k, v in state.items() if v is not None}, dim=dim)",
            "    vars(": '    dim = state.get("dim")\n    vars(',
        },
        hint="An attribute that was saved as None does not come back. None is a value like any "
        "other: restore every entry of the state.",
    ),
    Mistake(
        "takes all but an int for missing",
        {'"dim" not in state': 'not isinstance(state.get("dim"), int)'},
        hint="A dim that is no Python int, such as one from NumPy, is taken for a missing one. Ask "
        "whether the name is there, not what type its value has.",
    ),
    Mistake(
        "copies the state deeply",
        {
            "update(state)": "update(deepcopy(state))",
            "def __setstate__(self, state):\n": "def __setstate__(self, state):\n"
            "    from copy import deepcopy\n"
            "\n",
        },
        hint="A parameter that two layers shared comes back as two. Pickle has made new objects "
        "already, and kept the ties between them. A further copy cuts those ties.",
    ),
    Mistake(
        "copies every dict",
        {"(state)\n": "({k: v.copy() if isinstance(v, dict) else v for k, v in state.items()})\n"},
        hint="A dict that two layers shared comes back as two. The registries that pickle hands "
        "you are the layer's own already, so no dict needs a copy, and a copy cuts the tie to the "
        "other layer.",
    ),
)
