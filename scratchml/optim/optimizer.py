"""What every optimiser shares: groups of parameters with their options, and saved state.

Each optimiser is a function `update(p, g, state, options)`, which moves the array p of one
parameter, given its gradient g. `state` is a dict in which it keeps that parameter's averages.

Private names here start with two underscores, so that Python keeps them apart from a subclass's.
"""

import copy
from collections import defaultdict
from collections.abc import Callable, Iterable
from typing import Any

import numpy as np

from scratchml.autograd import Tensor, enable_grad
from scratchml.autograd.engine import quiet, wrap
from scratchml.backend import Array, array_module
from scratchml.keywords import announce_options
from scratchml.numerics.blocks import row_blocks
from scratchml.validation.parameters import NON_NEGATIVE, Rule, between, one_of

State = dict[str, Any]
Options = dict[str, Any]

_FLUSH_EVERY = 32
_BLOCK_BYTES = 120_000
_DECAY = between(0, 1, "[)")
_RULES = {
    **dict.fromkeys(["lr", "eps", "weight_decay", "momentum", "alpha", "lr_decay"], NON_NEGATIVE),
    **dict.fromkeys(["amsgrad", "centered"], one_of(False)),
    "betas": Rule("two numbers in [0, 1)", lambda b: len(b) == 2 and all(map(_DECAY.accepts, b))),
    "rho": between(0, 1),
    "initial_accumulator_value": NON_NEGATIVE,
}


def with_weight_decay(p: Array, g: Array, options: Options) -> Array:
    """g + λ·p, the gradient of loss + λ/2·‖p‖². This is L2 regularization."""
    return g + float(options["weight_decay"]) * p if options["weight_decay"] else g


def averages(state: State, p: Array, *names: str) -> list[Array]:
    """The running averages that are kept for the parameter p. They start at zero."""
    for name in names:
        if name not in state:
            state[name] = wrap(array_module(p).zeros_like(p))
    return [state[name].array for name in names]


def blocks_of(p: Array) -> list[Any]:
    """Parts of p that are small enough for a formula's temporary arrays to stay in the cache."""
    if p.nbytes <= _BLOCK_BYTES:
        return [...]
    return row_blocks(len(p), p.nbytes // len(p), array_module(p), _BLOCK_BYTES)


def count_step(state: State) -> int:
    """t = 1, 2, 3, ... It is kept on the host, where reading it costs no wait."""
    if "step" not in state:
        state["step"] = wrap(np.zeros((), dtype=np.float32))
    state["step"].array[()] = t = int(state["step"].array) + 1
    return t


class Optimizer:
    """Holds the parameters, and calls `update` on each. A subclass may write `step` instead.

    Options:
        params: The tensors to train, as from `model.parameters()`. Or dicts, each with its own
            "params" and options.
        lr: The learning rate. Lower it if the loss jumps about or grows; raise it if it creeps.
        weight_decay: The strength of L2 regularization. Raise it against overfitting.
        eps: Keeps a division away from zero. It rarely needs changing.
        foreach, fused: Accepted and not used.
    """

    def __init_subclass__(cls, **options: Any) -> None:
        super().__init_subclass__(**options)
        announce_options(cls)

    def __init__(
        self,
        params: Iterable[Any],
        defaults: Options,
        update: Callable[[Array, Array, State, Options], None] | None = None,
    ) -> None:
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
        self.__update, self.__steps = update, 0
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
        if not set(params).isdisjoint(_parameters_of(self)):
            raise ValueError("Some parameters are in more than one group. List each one once.")
        group = {"params": []} | self.defaults | group | {"params": list(dict.fromkeys(params))}
        self.__check_options(group)
        self.param_groups.append(group)

    def zero_grad(self, set_to_none: bool = True) -> None:
        """Forget the gradients. `backward` adds to them, so each step must start with this."""
        for group in self.param_groups:
            for parameter in group["params"]:
                parameter._clear_grad(set_to_none)

    @quiet
    def step(self, closure: Callable[[], Any] | None = None) -> Any:
        """Move every parameter that has a gradient."""
        if self.__update is None:
            raise NotImplementedError(f"{type(self).__name__} needs a step method.")
        loss = None if closure is None else enable_grad()(closure)()
        for group in self.param_groups:
            for p in group["params"]:
                if p._grad is not None:
                    state = self.state.get(p, {})
                    self.__update(p.array, p._grad.array, state, group)
                    if state:  # plain SGD keeps none
                        self.state[p] = state
                    p._version.count += 1
        self.__steps += 1
        if self.__steps % _FLUSH_EVERY == 0:
            _flush_subnormals(self.state.values())
        return loss

    def state_dict(self) -> dict[str, Any]:
        """The options and the running averages, with each parameter replaced by its number."""
        number = {parameter: i for i, parameter in enumerate(_parameters_of(self))}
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
            self.__check_options(group)
            for number, parameter in zip(group["params"], own["params"]):
                for name, value in state_dict["state"].get(number, {}).items():
                    state[parameter][name] = _fitted_to(parameter, name, value)
            group["params"] = own["params"]
        self.state, self.param_groups = state, saved

    def __check_options(self, group: Options) -> None:
        for name in self.defaults if self.__update else ():  # a user's options are their own
            if name in _RULES:
                _RULES[name].check(name, group[name])

    def __repr__(self) -> str:
        blocks = [
            f"Parameter Group {i}\n"
            + "".join(f"    {key}: {group[key]}\n" for key in sorted(group) if key != "params")
            for i, group in enumerate(self.param_groups)
        ]
        return f"{type(self).__name__} (\n" + "\n".join(blocks) + ")"


announce_options(Optimizer)


def _parameters_of(optimizer: Optimizer) -> list[Tensor]:
    return [parameter for group in optimizer.param_groups for parameter in group["params"]]


def _flush_subnormals(states: Iterable[State]) -> None:
    """Set to zero what is about to become subnormal.

    Once a unit is dead its averages shrink at every step, until they are so small that a CPU
    handles them many times more slowly. By then they have long since stopped mattering. A GPU is
    not slowed by them.
    """
    for state in states:
        for value in state.values():
            if isinstance(value, Tensor) and not value.is_cuda and value.array.dtype.char in "fd":
                X = value.array
                X *= np.abs(X) > np.finfo(X.dtype).tiny * 2**12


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
