"""What all optimizers share: groups of parameters with their settings, and a memory for each."""

import copy
from collections import defaultdict
from collections.abc import Callable, Iterable
from typing import Any, TypeAlias

from minitorch.autograd import enable_grad, no_grad
from minitorch.nn.utils import clear_gradients
from minitorch.tensors import Tensor

Group: TypeAlias = dict[str, Any]  # "params", and the settings that apply to them
State: TypeAlias = dict[str, Any]  # what is remembered about one parameter between steps
Parameters: TypeAlias = Iterable[Tensor] | Iterable[Group]


class Optimizer:
    def __init__(self, params: Parameters, defaults: dict[str, Any]) -> None:
        if isinstance(params, Tensor | set):
            raise TypeError(f"expected a list of tensors or of dicts, not {type(params).__name__}")
        self.defaults = defaults
        self.state: dict[Tensor, State] = defaultdict(dict)
        self.param_groups: list[Group] = []
        given: list[Any] = list(params)
        if not given:
            raise ValueError("there are no parameters to optimize")
        for group in given if isinstance(given[0], dict) else [{"params": given}]:
            self.add_param_group(group)

    def add_param_group(self, param_group: Group) -> None:
        params = param_group["params"]
        params = [params] if isinstance(params, Tensor) else list(params)
        for parameter in params:
            if not isinstance(parameter, Tensor):
                raise TypeError(f"only tensors can be optimized, not {type(parameter).__name__}")
            if not parameter.is_leaf:
                raise ValueError("only a leaf can be optimized, and this was made by an operation")
        everything = [*self._parameters(), *params]
        if len(set(map(id, everything))) < len(everything):
            raise ValueError("a parameter is listed twice, and would take two steps")
        group = self.defaults | param_group | {"params": params}
        self.check_settings(group)
        self.param_groups.append(group)

    def check_settings(self, group: Group) -> None:
        for name in ("lr", "momentum", "eps", "weight_decay"):
            if not group.get(name, 0) >= 0:
                raise ValueError(f"{name} must be 0 or more, not {group[name]}")
        for name in ("amsgrad", "foreach", "fused", "capturable", "differentiable"):
            if group.get(name):
                raise NotImplementedError(f"the setting {name} is not supported")

    def zero_grad(self, set_to_none: bool = True) -> None:
        clear_gradients(self._parameters(), set_to_none)

    def step(self, closure: Callable[[], Any] | None = None) -> Any:
        """Move every parameter that has a gradient."""
        with enable_grad():
            loss = closure() if closure else None
        with no_grad():
            for group in self.param_groups:
                for parameter in group["params"]:
                    if parameter.grad is not None:
                        grad = -parameter.grad if group.get("maximize") else parameter.grad
                        self.update(parameter, grad, self.state[parameter], group)
        return loss

    def update(self, parameter: Tensor, grad: Tensor, state: State, group: Group) -> None:
        raise NotImplementedError(f"{type(self).__name__} has no method named update or step")

    def state_dict(self) -> dict[str, Any]:
        """Settings and memory, with the parameters replaced by their numbers."""
        numbers = {id(parameter): n for n, parameter in enumerate(self._parameters())}
        groups = [g | {"params": [numbers[id(p)] for p in g["params"]]} for g in self.param_groups]
        return {"state": {numbers[id(p)]: s for p, s in self.state.items()}, "param_groups": groups}

    def load_state_dict(self, state_dict: dict[str, Any]) -> None:
        saved = copy.deepcopy(state_dict)
        sizes = [len(group["params"]) for group in saved["param_groups"]]
        if sizes != [len(group["params"]) for group in self.param_groups]:
            raise ValueError(f"this state is for other groups of parameters, of sizes {sizes}")
        groups, state = [], defaultdict[Tensor, State](dict)
        for group, own in zip(saved["param_groups"], self.param_groups, strict=True):
            groups.append(self.defaults | group | {"params": own["params"]})
            self.check_settings(groups[-1])
            for number, parameter in zip(group["params"], own["params"], strict=True):
                if number in saved["state"]:
                    state[parameter] = {
                        name: value.to(parameter.device) if isinstance(value, Tensor) else value
                        for name, value in saved["state"][number].items()
                    }
        self.param_groups, self.state = groups, state

    def _parameters(self) -> list[Tensor]:
        return [parameter for group in self.param_groups for parameter in group["params"]]
