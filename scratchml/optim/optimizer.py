"""What every optimiser shares: groups of parameters with their options, and saved state."""

import copy
from collections import defaultdict
from collections.abc import Callable, Iterable
from typing import Any, ClassVar

import numpy as np

from scratchml.autograd import Tensor, enable_grad
from scratchml.autograd.creation import zeros_like
from scratchml.autograd.engine import quiet, wrap
from scratchml.backend import Array, array_module
from scratchml.validation.parameters import Rule

_FLUSH_EVERY = 32


class Optimizer:
    """A subclass writes `_update`, which moves one parameter, given its gradient."""

    _rules: ClassVar[dict[str, Rule]] = {}

    def __init__(self, params: Iterable[Any], defaults: dict[str, Any]) -> None:
        if isinstance(params, Tensor):
            raise TypeError("params must be an iterable of tensors. For one tensor, pass [tensor].")
        groups = list(params)
        if not groups:
            raise ValueError(
                "The optimizer got an empty parameter list. Layers must be attributes of the "
                "model, or in an nn.ModuleList: those in a plain list are not found."
            )
        self.defaults = defaults
        self.state: dict[Tensor, dict[str, Any]] = defaultdict(dict)
        self.param_groups: list[dict[str, Any]] = []
        self._steps = 0
        for group in groups if isinstance(groups[0], dict) else [{"params": groups}]:
            self.add_param_group(group)

    def add_param_group(self, group: dict[str, Any]) -> None:
        params = [group["params"]] if isinstance(group["params"], Tensor) else list(group["params"])
        if not all(isinstance(p, Tensor) for p in params):
            raise TypeError("An optimizer can only move tensors. Pass model.parameters().")
        if not all(p.is_leaf for p in params):
            raise ValueError(
                "Can't optimize a non-leaf tensor, which is the result of an operation. "
                "Make it a leaf with .detach().requires_grad_()."
            )
        if not set(params).isdisjoint(self._parameters()):
            raise ValueError("Some parameters are in more than one group. List each one once.")
        group = {"params": []} | self.defaults | group | {"params": list(dict.fromkeys(params))}
        self._check_options(group)
        self.param_groups.append(group)

    def zero_grad(self, set_to_none: bool = True) -> None:
        """Forget the gradients. `backward` adds to them, so each step must start with this."""
        for group in self.param_groups:
            for parameter in group["params"]:
                parameter._clear_grad(set_to_none)

    @quiet
    def step(self, closure: Callable[[], Any] | None = None) -> Any:
        loss = None if closure is None else enable_grad()(closure)()
        for group in self.param_groups:
            for parameter in group["params"]:
                if parameter._grad is not None:
                    self._update(parameter, parameter._grad.array, group)
                    parameter._version.count += 1
        self._steps += 1
        if self._steps % _FLUSH_EVERY == 0:
            self._flush_tiny_state()
        return loss

    def _update(self, parameter: Tensor, grad: Array, options: dict[str, Any]) -> None:
        raise NotImplementedError

    def _averages(self, parameter: Tensor, *names: str) -> tuple[int, list[Array]]:
        """Count one more step, and fetch the parameter's running averages, which start at zero."""
        state = self.state[parameter]
        if not state:
            state["step"] = wrap(np.zeros((), dtype=np.float32))  # on the host: no wait to read it
            state.update({name: zeros_like(parameter) for name in names})
        state["step"].array[()] = step = int(state["step"].array) + 1
        return step, [state[name].array for name in names]

    def _flush_tiny_state(self) -> None:
        """Set to zero what is about to become subnormal.

        Once a unit is dead its averages shrink at every step, until they are so small that a CPU
        handles them many times more slowly. By then they have long since stopped mattering.
        """
        for state in self.state.values():
            for value in state.values():
                if isinstance(value, Tensor) and value.array.dtype.char in "fd":
                    X = value.array
                    X *= array_module(X).abs(X) > np.finfo(X.dtype).tiny * 2**12

    def state_dict(self) -> dict[str, Any]:
        """The options and the running averages, with each parameter replaced by its number."""
        number = {parameter: i for i, parameter in enumerate(self._parameters())}
        return {
            "state": {number[p]: dict(state) for p, state in self.state.items() if state},
            "param_groups": [
                group | {"params": [number[p] for p in group["params"]]}
                for group in self.param_groups
            ],
        }

    def load_state_dict(self, state_dict: dict[str, Any]) -> None:
        """Take a copy of a saved state. If it does not fit, nothing changes."""
        saved = copy.deepcopy(state_dict.get("param_groups", []))
        sizes = [
            [len(group["params"]) for group in groups] for groups in (saved, self.param_groups)
        ]
        if sizes[0] != sizes[1] or any(self.defaults.keys() - group.keys() for group in saved):
            raise ValueError(
                f"This state does not match the parameter groups of this {type(self).__name__}. "
                "Build the same kind of optimizer, on the same model, as the one that was saved."
            )
        state: dict[Tensor, dict[str, Any]] = defaultdict(dict)
        for group, own in zip(saved, self.param_groups):
            self._check_options(group)
            for number, parameter in zip(group["params"], own["params"]):
                for name, value in state_dict["state"].get(number, {}).items():
                    state[parameter][name] = _fitted_to(parameter, name, value)
            group["params"] = own["params"]
        self.state, self.param_groups = state, saved

    def _parameters(self) -> list[Tensor]:
        return [parameter for group in self.param_groups for parameter in group["params"]]

    def _check_options(self, group: dict[str, Any]) -> None:
        for name, rule in self._rules.items():
            rule.check(name, group[name])

    def __repr__(self) -> str:
        blocks = [
            f"Parameter Group {i}\n"
            + "".join(f"    {key}: {group[key]}\n" for key in sorted(group) if key != "params")
            for i, group in enumerate(self.param_groups)
        ]
        return f"{type(self).__name__} (\n" + "\n".join(blocks) + ")"


def _fitted_to(parameter: Tensor, name: str, value: Any) -> Any:
    if not isinstance(value, Tensor):
        return copy.deepcopy(value)
    if name == "step":
        return value.to("cpu", copy=True)
    if value.shape != parameter.shape:
        raise ValueError(
            f"The saved {name} has shape {value.shape}, but its parameter has {parameter.shape}. "
            "Build the model as it was when the optimizer was saved."
        )
    return value.to(parameter, copy=True)
