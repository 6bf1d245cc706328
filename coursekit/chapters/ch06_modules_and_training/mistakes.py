"""Wrong answers to chapter 06's modules that learners write, each with its hint."""

from coursekit.model import Mistake, edits_of

REGISTER = edits_of(
    """
    from minitorch.nn import Module, Parameter

    def register(module, name, value):
        registry = vars(module)
        if isinstance(value, Parameter):
            registry = module._parameters
        elif isinstance(value, Module):
            registry = module._modules
        elif name in module._buffers:
            registry = module._buffers
        for other in (module._parameters, module._modules, module._buffers, vars(module)):
            if other is not registry:
                other.pop(name, None)
        registry[name] = value
    """,
    Mistake(
        "leaves the name in its old dict",
        {"other.pop(name, None)": "pass"},
        hint="The name is now in two dicts, and Python looks in __dict__ first, so module.w may "
        "still give the old value. Where else could the name have been?",
    ),
    Mistake(
        "goes by requires_grad",
        {"isinstance(value, Parameter)": "getattr(value, 'requires_grad', None) is True"},
        hint="The choice of dict depends on requires_grad. But a layer's output requires "
        "gradients too, and a frozen parameter does not. It is the type that marks a parameter.",
    ),
    Mistake(
        "forgets the buffers",
        {"name in module._buffers:": "False:"},
        hint="A buffer that is assigned a new tensor has stopped being a buffer. The value's type "
        "cannot tell you that it belongs in _buffers. What else can?",
    ),
    Mistake(
        "assigns the attribute",
        {"registry[name] = value": "setattr(module, name, value)"},
        hint="Assigning an attribute of a module calls this very function. Write into the dict.",
        error="RecursionError",
    ),
    Mistake(
        "makes every plain tensor a buffer",
        {"name in module._buffers:": "name in module._buffers or hasattr(value, 'shape'):"},
        hint="Every plain tensor is being made a buffer. A name becomes one only through "
        "register_buffer. Under any other name, a plain tensor is an ordinary attribute.",
    ),
    Mistake(
        "removes the name from its own dict too",
        {"other is not registry": "True"},
        hint="A name that is assigned again moves to the end of its dict, as happens when a key is "
        "removed and added again. parameters() goes by that order, so it has to keep its position.",
    ),
)

FIND_PARAMETERS = edits_of(
    """
    def find_parameters(module):
        candidates = list(module._parameters.items())
        for child_name, child in module._modules.items():
            if child is not None:
                candidates += [(f"{child_name}.{n}", p) for n, p in find_parameters(child).items()]
        found, seen = {}, set()
        for name, parameter in candidates:
            if parameter is not None and id(parameter) not in seen:
                seen.add(id(parameter))
                found[name] = parameter
        return found
    """,
    Mistake(
        "lists a tied parameter twice",
        {" and id(parameter) not in seen": ""},
        hint="Two names lead to one parameter, and an optimizer would move it twice in each step. "
        "How can you tell that you have met this very object before?",
    ),
    Mistake(
        "compares parameters by value",
        {"id(parameter) not in seen": "parameter not in list(found.values())"},
        hint="A tensor's values are being converted to True or False, by `if`, by == or by `in` on "
        "a list. Your questions are about the object: is it None, and is it one that you have met?",
        error="elements is not one number",
    ),
    Mistake(
        "skips a parameter with no elements",
        {"parameter is not None": "parameter is not None and parameter.numel()"},
        hint="A parameter with no elements is left out. It still belongs to the model, and has a "
        "name in its checkpoint. Only None stands for no parameter.",
    ),
    Mistake(
        "leaves out the child's name",
        {'f"{child_name}.{n}"': "n"},
        hint="The child's name is missing from its parameters' names. Two layers may both call "
        "their weight w: what tells them apart?",
    ),
    Mistake(
        "goes down only one level",
        {"find_parameters(child)": "child._parameters"},
        hint="The search stops short, but a child may have children of its own. Which function "
        "would list all of a child's parameters?",
    ),
    Mistake(
        "goes breadth first",
        {"in candidates:": "in sorted(candidates, key=lambda pair: pair[0].count('.')):"},
        hint="The parameters are listed level by level, which is breadth first. All of one child's "
        "parameters, however deep, come before those of the next child.",
    ),
    Mistake(
        "marks modules before their turn",
        source="""
        def find_parameters(module):
            found, met = {}, set()
            def visit(module, prefix):
                for name, p in module._parameters.items():
                    if p is not None and id(p) not in met:
                        met.add(id(p))
                        found[prefix + name] = p
                waiting = []
                for name, child in module._modules.items():
                    if child is not None and id(child) not in met:
                        met.add(id(child))
                        waiting.append((child, f"{prefix}{name}."))
                for child, path in waiting:
                    visit(child, path)
            visit(module, "")
            return found
        """,
        hint="A shared module goes by a later, shorter path, as happens when it is marked as seen "
        "while it still waits for its turn. An earlier child may reach it first.",
    ),
)

FAN_UNIFORM = edits_of(
    """
    import math
    from minitorch import no_grad

    def fan_uniform_(tensor, fan, gain):
        bound = gain * math.sqrt(3 / fan)
        with no_grad():
            return tensor.uniform_(-bound, bound)
    """,
    Mistake(
        "takes the bound for the standard deviation",
        {"3 / fan": "1 / fan"},
        hint="The variance is a third of what it should be. Most of a uniform draw lies well "
        "inside its bound: what is its variance, in terms of that bound?",
    ),
    Mistake(
        "puts the gain under the root",
        {"gain * math.sqrt(3 / fan)": "math.sqrt(3 * gain / fan)"},
        hint="Your variance grows with the gain, and it should grow with the gain's square. What "
        "does that mean for the bound?",
    ),
    Mistake(
        "fills a leaf while recording",
        {"with no_grad():": "if True:"},
        hint="A parameter is being filled while recording is on. It is a leaf that requires "
        "gradients, and filling it is no part of any computation. Chapter 03 had the block for "
        "that.",
        error="cannot change in place",
    ),
    Mistake(
        "squares the gain in the bound",
        {"gain * math": "gain**2 * math"},
        hint="Your bound grows with the square of the gain. It is the variance that should, and "
        "the variance goes with the square of the bound.",
    ),
    Mistake(
        "builds in the gain of relu",
        {"3 / fan": "6 / fan"},
        hint="The variance is twice what it should be. Kaiming's factor of 2 for relu arrives "
        "through the gain, so the formula does not need it as well.",
    ),
    Mistake(
        "takes the width for the bound",
        {"3 / fan": "12 / fan"},
        hint="The range is twice as wide as it should be. A range from −b to b has the width 2b: "
        "which of the two does your formula for the variance use?",
    ),
    Mistake(
        "clamps the fan",
        {"3 / fan": "3 / max(fan, 1)"},
        hint="A fan below 1 is treated as 1. Any positive fan is allowed, so the division needs "
        "no guard.",
    ),
)

LINEAR = edits_of(
    """
    import math
    from minitorch import empty
    from minitorch.nn import Parameter
    from minitorch.nn.init import fan_uniform_
    from minitorch.nn.layers import Layer

    class Linear(Layer):
        def __init__(self, in_features, out_features, bias=True):
            super().__init__()
            self.in_features, self.out_features = in_features, out_features
            self.weight = Parameter(empty(out_features, in_features))
            self.bias = Parameter(empty(out_features)) if bias else None
            for parameter in self.parameters():
                fan_uniform_(parameter, fan=in_features, gain=math.sqrt(1 / 3))

        def forward(self, input):
            product = input @ self.weight.T
            return product if self.bias is None else product + self.bias
    """,
    Mistake(
        "gives the weight a row for each input",
        {
            "empty(out_features, in_features)": "empty(in_features, out_features)",
            "weight.T": "weight",
        },
        hint="The weight's two axes are swapped, so PyTorch's saved weights would not fit it. In "
        "the lesson's table, which axis of the weight counts the outputs?",
    ),
    Mistake(
        "uses plain tensors",
        {"weight = Parameter(": "weight = (", "bias = Parameter(": "bias = ("},
        hint="The layer has no registered parameters, so an optimizer would get nothing. What does "
        "`register` look for, in a value that is assigned to an attribute?",
    ),
    Mistake(
        "does not call the base class",
        {"super().__init__()": "pass"},
        hint="Until Module's own __init__ has run, there is no _parameters dict to put a parameter "
        "in.",
        error="call super",
    ),
    Mistake(
        "uses fan-out in place of fan-in",
        {"fan=in_features": "fan=out_features"},
        hint="The range of the starting values comes from the number of outputs. The fan-in is the "
        "number of terms that are added up in one output.",
    ),
    Mistake(
        "does not transpose the weight",
        {"weight.T": "weight"},
        hint="The weight is not transposed. Each output is the input times one row of the weight, "
        "and @ multiplies by columns.",
    ),
    Mistake(
        "puts the weight on the left",
        {"input @ self.weight.T": "self.weight @ input"},
        hint="With the weight on the left of @, each column of the input is taken for a sample. "
        "Here the features lie along the input's last axis.",
    ),
    Mistake(
        "transposes the input",
        {"input @ self.weight.T": "(self.weight @ input.T).T"},
        hint="Transposing the input works only for one sample or one batch. With more axes, .T "
        "does not put the features where @ needs them. The weight is always a matrix: transpose "
        "that.",
    ),
    Mistake(
        "leaves the gain at 1",
        {"math.sqrt(1 / 3)": "1"},
        hint="The starting range is √3 times too wide. 1/√n is to be the bound of the draw, and "
        "not its standard deviation. Which gain makes it so?",
    ),
    Mistake(
        "tests the bias by its truth",
        {"self.bias is None": "not self.bias"},
        hint="A tensor is being used as a condition, which asks about its values. To ask whether "
        "there is a bias at all, compare it with None.",
        error="elements is not one number",
    ),
    Mistake(
        "remembers whether it was made with a bias",
        {
            "super().__init__()": "super().__init__()\n        self.has_bias = bias",
            "if self.bias is None": "if self.bias is None or not self.has_bias",
        },
        hint="A bias that the layer is given later is ignored. Forward has to go by the attribute "
        "as it is now, and not by the constructor's argument.",
    ),
    Mistake(
        "gives every layer the same bias",
        {
            "\n\n    def forward": "\n        if bias:\n"
            "            draw, b = Random(0).uniform, in_features**-0.5\n"
            "            self.bias.array[:] = [draw(-b, b) for _ in range(out_features)]"
            "\n\n    def forward"
        },
        imports="from random import Random",
        hint="Two new layers have different weights, but the same bias. Each layer has to draw its "
        "own. Does the bias come from a fixed seed, or from numbers that are made once and reused?",
    ),
)

LOAD_STATE = edits_of(
    """
    from minitorch import no_grad

    def load_state(own, state):
        problems = [f"{name} is missing" for name in own if name not in state]
        for name, saved in state.items():
            if name not in own:
                problems.append(f"{name} is unexpected")
            elif saved.shape != own[name].shape:
                problems.append(f"{name} has shape {saved.shape}, and needs {own[name].shape}")
        if problems:
            raise RuntimeError(f"the state does not fit this module: {'; '.join(problems)}")
        with no_grad():
            for name, saved in state.items():
                own[name].copy_(saved)
    """,
    Mistake(
        "replaces the entries of the dict",
        {"own[name].copy_(saved)": "own[name] = saved"},
        hint="The module's own tensors still hold their old values. Only a write into their memory "
        "reaches them: replacing an entry of the dict, or changing a copy, does not.",
    ),
    Mistake(
        "lets a shape broadcast",
        {"saved.shape != own[name].shape": "saved.numel() > own[name].numel()"},
        hint="A saved tensor of the wrong shape is accepted if it broadcasts. copy_ does not "
        "object to that, so you have to compare the whole shapes yourself.",
    ),
    Mistake(
        "copies while it is still checking",
        {"    if problems:": "        else: own[name].detach().copy_(saved)\n    if problems:"},
        hint="Some tensors were copied before the error was raised, so the module is now half old "
        "and half new. When is it safe to begin copying?",
    ),
    Mistake(
        "overlooks what is missing",
        {"if name not in state]": "if False]"},
        hint="A name that state lacks goes unnoticed, so one tensor keeps its old values. Compare "
        "the names in both directions.",
    ),
    Mistake(
        "compares the numbers of elements",
        {"saved.shape != own[name].shape": "saved.numel() != own[name].numel()"},
        hint="Two tensors are taken to fit if they have equally many elements. But (3, 2) is not "
        "(2, 3), and (2,) is not (1, 2): compare the shapes themselves.",
    ),
    Mistake(
        "looks a name up before checking it",
        {"if name not in own:": "if own[name] is None:"},
        hint="A name that is in only one of the dicts ends in a KeyError. It has to be a "
        "RuntimeError: compare the two sets of names before you look anything up.",
        error="KeyError: .*(first|second|third)",
    ),
    Mistake(
        "copies, and undoes it at a fault",
        {
            "        elif saved.shape": "        elif saved.shape == own[name].shape:\n"
            "            old = own[name].detach().clone()\n"
            "            own[name].detach().copy_(saved.detach()).copy_(old)\n"
            "        elif saved.shape"
        },
        hint="A refusal puts the old values back, but the writes still count as changes, so a "
        "graph that saved those tensors refuses to run. When is it safe to begin copying?",
    ),
)
