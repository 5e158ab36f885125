"""Module: a function with parameters, which may contain other modules.

There is no registry. A module's parameters and children are just its attributes, found by looking
through `vars(self)` in the order in which they were assigned.

Private names here start with two underscores, so that Python keeps them apart from a subclass's.
"""

from __future__ import annotations

import textwrap
from collections import OrderedDict
from collections.abc import Callable, Iterator, Mapping
from typing import Any, NamedTuple, Self

from scratchml.autograd import Tensor, no_grad
from scratchml.autograd.dtypes import float32, float64
from scratchml.keywords import announce_options, checks_keywords
from scratchml.nn.errors import name_the_layer
from scratchml.nn.hooks import Hook, forward_with_hooks
from scratchml.nn.parameter import Parameter


class KeyReport(NamedTuple):
    missing_keys: list[str]
    unexpected_keys: list[str]

    def __repr__(self) -> str:
        if not any(self):
            return "<All keys matched successfully>"
        return f"_IncompatibleKeys(missing_keys={self[0]}, unexpected_keys={self[1]})"


class Children(dict[str, "Module"]):
    """A module's layers by name. As in torch, `module._modules[name] = layer` adds one."""

    owner: Module

    def __setitem__(self, name: str, layer: Module) -> None:
        self.owner.add_module(name, layer)
        super().__setitem__(name, layer)


def _no_forward(module: Module, *args: Any, **kwargs: Any) -> Any:
    raise NotImplementedError(
        f"{type(module).__name__} has no forward method. Check its spelling and its indentation."
    )


class Module:
    """Subclass this, create layers in `__init__`, and use them in `forward`.

    >>> from scratchml import nn, ones
    >>> class Line(Module):
    ...     def __init__(self):
    ...         super().__init__()
    ...         self.slope = nn.Parameter(ones(1))
    ...     def forward(self, x):
    ...         return self.slope * x
    >>> Line()(3)
    tensor([3.], grad_fn=<MulBackward0>)
    """

    training = True
    forward: Callable[..., Any] = _no_forward
    __buffers: Mapping[str, bool] = {}  # name → whether `state_dict` includes it
    __placed: frozenset[str] = frozenset()  # the names that have held a layer or a parameter
    __hooks: list[Hook] | None = None

    def __init_subclass__(cls, **options: Any) -> None:
        super().__init_subclass__(**options)
        announce_options(cls)

    def __call__(self, *args: Any, **kwargs: Any) -> Any:
        try:
            if self.__hooks:
                return forward_with_hooks(self, tuple(self.__hooks), args, kwargs)
            return self.forward(*args, **kwargs)
        except (RuntimeError, ValueError, IndexError, TypeError) as error:
            name_the_layer(error, self)
            raise

    def __setattr__(self, name: str, value: Any) -> None:
        if isinstance(vars(self).get(name), Parameter) and not isinstance(value, Parameter | None):
            raise TypeError(
                f"{name!r} is a parameter, and a plain {type(value).__name__} in its place would "
                "never be trained. Wrap it in nn.Parameter, or use copy_() inside no_grad()."
            )
        if isinstance(value, Module | Parameter) and name not in self.__placed:
            vars(self).pop(name, None)  # a placeholder, such as None, keeps no place in the order
            self.__placed |= {name}
        super().__setattr__(name, value)

    def register_buffer(self, name: str, tensor: Tensor | None, persistent: bool = True) -> None:
        """Add state that is saved and moved with the module, but not trained."""
        setattr(self, name, tensor)
        self.__buffers = {**self.__buffers, name: persistent}

    def add_module(self, name: str, module: Module) -> None:
        if not isinstance(module, Module):
            raise TypeError(
                f"{module!r} is not a Module. Pass a layer object, such as nn.ReLU() with its "
                "parentheses, and unpack a list of layers with *."
            )
        if "." in name or hasattr(type(self), name):
            raise KeyError(f"{name!r} cannot name a layer: it has a dot, or a method has it.")
        setattr(self, name, module)

    def register_parameter(self, name: str, parameter: Parameter | None) -> None:
        setattr(self, name, parameter)
        self.__placed |= {name}

    @checks_keywords
    def register_forward_hook(self, function: Callable[..., Any]) -> Hook:
        """Call `function(module, inputs, output)` after every forward pass."""
        return self.__add_hook(function, is_backward=False)

    @checks_keywords
    def register_full_backward_hook(self, function: Callable[..., Any]) -> Hook:
        """Call `function(module, grad_inputs, grad_outputs)` in every backward pass."""
        return self.__add_hook(function, is_backward=True)

    register_backward_hook = register_full_backward_hook  # torch's older name

    def __add_hook(self, function: Callable[..., Any], is_backward: bool) -> Hook:
        if self.__hooks is None:
            self.__hooks = []
        self.__hooks.append(Hook(self.__hooks, function, is_backward))
        return self.__hooks[-1]

    # ---- Looking inside

    @property
    def _modules(self) -> dict[str, Module]:
        children = Children(item for item in vars(self).items() if isinstance(item[1], Module))
        children.owner = self
        return children

    def named_children(self) -> Iterator[tuple[str, Module]]:
        return _each_once(iter(self._modules.items()))

    @checks_keywords
    def named_modules(self) -> Iterator[tuple[str, Module]]:
        return _each_once((prefix[:-1], module) for prefix, module in self.__walk())

    @checks_keywords
    def named_parameters(self, recurse: bool = True) -> Iterator[tuple[str, Parameter]]:
        return _each_once(self.__named(Module.__own_parameters, recurse))

    @checks_keywords
    def named_buffers(self, recurse: bool = True) -> Iterator[tuple[str, Tensor]]:
        return _each_once(self.__named(Module.__own_buffers, recurse))

    def children(self) -> Iterator[Module]:
        return (module for _, module in self.named_children())

    def modules(self) -> Iterator[Module]:
        return (module for _, module in self.named_modules())

    def parameters(self, recurse: bool = True) -> Iterator[Parameter]:
        return (parameter for _, parameter in self.named_parameters(recurse))

    def buffers(self, recurse: bool = True) -> Iterator[Tensor]:
        return (buffer for _, buffer in self.named_buffers(recurse))

    def __walk(self, prefix: str = "") -> Iterator[tuple[str, Module]]:
        yield prefix, self
        for name, child in self._modules.items():
            yield from child.__walk(f"{prefix}{name}.")

    def __named(self, own: Callable[[Module], dict], recurse: bool = True) -> Iterator[tuple]:
        for prefix, module in self.__walk() if recurse else [("", self)]:
            yield from ((prefix + name, tensor) for name, tensor in own(module).items())

    def __own_parameters(self) -> dict[str, Tensor]:
        return {name: value for name, value in vars(self).items() if isinstance(value, Parameter)}

    def __own_buffers(self) -> dict[str, Tensor]:
        names = [name for name in self.__buffers if vars(self).get(name) is not None]
        return {name: vars(self)[name] for name in names}

    def __own_state(self) -> dict[str, Tensor]:
        kept = {name: t for name, t in self.__own_buffers().items() if self.__buffers[name]}
        return self.__own_parameters() | kept

    # ---- Acting on everything inside

    def apply(self, function: Callable[[Module], Any]) -> Self:
        for child in self.children():
            child.apply(function)
        function(self)
        return self

    def train(self, mode: bool = True) -> Self:
        """Switch dropout and batch normalisation. This neither freezes nor frees any weight."""
        self.training = mode
        for child in self.children():
            child.train(mode)
        return self

    def eval(self) -> Self:
        return self.train(False)

    def requires_grad_(self, requires_grad: bool = True) -> Self:
        for parameter in self.parameters():
            parameter.requires_grad = requires_grad
        return self

    def zero_grad(self, set_to_none: bool = True) -> None:
        for parameter in self.parameters():
            parameter._clear_grad(set_to_none)

    @no_grad()
    def to(self, *targets: Any, **options: Any) -> Self:
        """Move or convert every tensor. Each stays the same object, so an optimiser keeps it."""
        for tensor in (*self.parameters(), *self.buffers()):
            moved = tensor.to(*targets, **options)
            if tensor.is_floating_point() and not moved.is_floating_point():
                raise TypeError(f"A model's weights must stay floating point, not {moved.dtype}.")
            tensor.data = moved if tensor.is_floating_point() else tensor.to(moved.device)
            if tensor.grad is not None:
                tensor.grad = tensor.grad.to(tensor)
        return self

    def cpu(self) -> Self:
        return self.to("cpu")

    def cuda(self, device: Any = "cuda") -> Self:
        return self.to(device)

    def float(self) -> Self:
        return self.to(float32)

    def double(self) -> Self:
        return self.to(float64)

    # ---- Saving

    @checks_keywords
    def state_dict(self) -> OrderedDict[str, Tensor]:
        """Every parameter and buffer by name. They are live: `copy.deepcopy` takes a snapshot."""
        return OrderedDict((name, t.detach()) for name, t in self.__named(Module.__own_state))

    @checks_keywords
    @no_grad()
    def load_state_dict(self, state_dict: Mapping[str, Tensor], strict: bool = True) -> KeyReport:
        """Copy values in. If any does not fit, none is copied."""
        if not isinstance(state_dict, Mapping):
            raise TypeError(
                f"A state is a dict, not a {type(state_dict).__name__}. Pass what torch.load(path) "
                "or another model's state_dict() returns."
            )
        for name, p in self.named_parameters():  # a lazy layer takes its shape from the state
            if hasattr(p, "materialize") and isinstance(state_dict.get(name), Tensor):
                p.materialize(state_dict[name].shape)
        own = self.state_dict()
        report = KeyReport(
            [name for name in own if name not in state_dict],
            [name for name in state_dict if name not in own],
        )
        shared = {name: state_dict[name] for name in own if name in state_dict}
        problems = [
            f"size mismatch for {name}: the model has {own[name].shape}, the state {value.shape}"
            if isinstance(value, Tensor)
            else f"{name} is a {type(value).__name__}, not a Tensor"
            for name, value in shared.items()
            if not isinstance(value, Tensor) or value.shape != own[name].shape
        ]
        if strict and any(report):
            problems.append(f"Missing key(s): {report[0]}. Unexpected key(s): {report[1]}")
        if problems:
            raise RuntimeError(
                f"This state does not fit {type(self).__name__}, so nothing was loaded. Build the "
                "model as it was when it was saved.\n  " + "\n  ".join(problems)
            )
        # Copies come first, since the state may be a view of this very model.
        copies = {name: value.to(own[name], copy=True) for name, value in shared.items()}
        for name, value in copies.items():
            own[name].copy_(value)
        return report

    # ---- Printing

    def extra_repr(self) -> str:
        """The options to print between the parentheses."""
        return ""

    def __repr__(self) -> str:
        return printed(self, [f"({name}): {child!r}" for name, child in self._modules.items()])


def printed(module: Module, children: list[str]) -> str:
    extra = module.extra_repr()
    if not children and "\n" not in extra:
        return f"{type(module).__name__}({extra})"
    body = textwrap.indent("\n".join([*extra.splitlines(), *children]), "  ")
    return f"{type(module).__name__}(\n{body}\n)"


def _each_once(named: Iterator[tuple[str, Any]]) -> Iterator[tuple[str, Any]]:
    """A layer that is used twice has one set of parameters, and must be updated once."""
    seen = set()
    for name, item in named:
        if id(item) not in seen:
            seen.add(id(item))
            yield name, item
