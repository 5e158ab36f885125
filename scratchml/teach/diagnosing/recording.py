"""One forward and backward pass on a copy of a model, with every operation written down."""

import copy
import functools
import warnings
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from scratchml import nn
from scratchml.autograd import Tensor, enable_grad, engine
from scratchml.autograd.creation import tensor
from scratchml.autograd.generator import default_generator
from scratchml.backend import array_module, to_host

_RESHAPES = ("Reshape", "Transpose", "Clone")
SEQUENCE_LAYERS = (nn.RNNBase, nn.MultiheadAttention)
WHOLE_LAYERS = (*SEQUENCE_LAYERS, nn.RNNCellBase)  # several operations, shown as one layer


@dataclass(eq=False)
class Step:
    """One operation."""

    operation: str
    values: np.ndarray
    inputs: list["Step | None"] = field(default_factory=list)  # None for data and constants
    weights: list[Tensor] = field(default_factory=list)
    data: np.ndarray | None = None  # what its weights were applied to
    layer: str = ""  # the module that returned it, if one did
    layer_shape: tuple[int, ...] | None = None  # of what that module returned
    part_of: str = ""  # the recurrent or attention layer that it happened inside
    in_loss: bool = False
    grad: np.ndarray | None = None
    weight_grads: list[np.ndarray] = field(default_factory=list)

    @property
    def name(self) -> str:
        return self.layer or self.part_of or f"{self.operation.lower()}()"

    @property
    def feeder(self) -> "Step | None":
        """The step that computed its input, looking past reshapes, dropout and an added bias."""
        step = next(filter(None, self.inputs), None)
        looked_past = (*_RESHAPES, "Dropout", "Mul", "Add")
        while step and len(step.inputs) == 1 and step.operation in looked_past:
            step = step.inputs[0]
        return step


@dataclass
class Call:
    """One call of a recurrent or attention layer on a batch of sequences."""

    name: str
    layer: Any
    x: Tensor
    grad: np.ndarray | None = None  # of x


class Recording:
    """A copy of a model, and what happened when it ran."""

    def __init__(self, model: nn.Module, inputs: Any, caller: str) -> None:
        if not isinstance(model, nn.Module):
            remedy = "Try explain." if hasattr(model, "fit") else "Make it the forward of one."
            raise TypeError(f"{caller} takes an nn.Module, not a {type(model).__name__}. {remedy}")
        self.model = copy.deepcopy(model)
        are_several = type(inputs) is tuple and bool(list(tensors_in(inputs)))
        self.given = inputs if are_several else (inputs,)
        self.inputs = [_own_tensor(x, self.model, is_input=True) for x in self.given]
        self.steps: list[Step] = []  # from the inputs, the first, to the loss, the last
        self.calls: list[Call] = []
        self.has_learnt = False  # whether the outputs suit their targets far better than others'
        self._step_of: dict[Any, Step] = {}  # by the node that autograd made for it
        self._in_loss = False

    def layers(self) -> Iterator[tuple[str, Any]]:
        """Each module with a name to show, leaving out those inside a layer that counts as one."""
        inner = {
            part
            for module in self.model.modules()
            if isinstance(module, WHOLE_LAYERS)
            for part in module.children()
        }
        for name, module in self.model.named_modules():
            if module not in inner:
                kind = type(module).__name__
                yield f"{name} ({kind})" if name else kind, module

    @enable_grad()
    def run(self, loss_fn: Callable[..., Tensor], targets: Any) -> None:
        loss_fn = copy.deepcopy(loss_fn) if isinstance(loss_fn, nn.Module) else loss_fn
        self.targets = _own_tensor(targets, self.model)
        self.model.requires_grad_()
        for label, module in self.layers():
            if isinstance(module, WHOLE_LAYERS):
                as_one = functools.partial(self._as_one, label, module, module.forward)
                vars(module)["forward"] = as_one
            elif not module._modules:
                module.register_forward_hook(functools.partial(self._name_step, label))

        first = next(tensors_in(self.inputs), None)
        self.steps = [Step("Input", np.zeros(0) if first is None else _snapshot(first))]
        with leaving_no_mark():
            with observed_by(self._write_down):
                outputs = self.model(*self.inputs)
                self._in_loss = True
                loss = loss_fn(outputs, self.targets)
            loss_by_chance = loss_fn(outputs, _shuffled(self.targets))
        if not isinstance(loss, Tensor) or loss.numel() != 1 or loss.grad_fn is None:
            raise ValueError(
                "loss_fn must return one number, as a tensor computed from the model's parameters. "
                "Use reduction='mean', and look for a detach() or item() on the way."
            )
        self.has_learnt = 0 <= loss.item() < loss_by_chance.item() / 4
        del self.steps[self.steps.index(self._step_of[loss.grad_fn]) + 1 :]

        with np.errstate(all="ignore"):
            seed = array_module(loss.array).ones_like(loss.array)
            grads = {at: to_host(grad) for at, grad in engine.gradients(loss.grad_fn, seed, True)}
        for node, step in self._step_of.items():
            step.grad = grads.get(node)
            step.weight_grads = [grads[weight] for weight in step.weights if weight in grads]
        for call in self.calls:
            call.grad = grads.get(call.x.grad_fn)

    def run_again(self) -> Any:
        """The outputs of one more forward pass, which is not written down."""
        calls = self.calls.copy()
        outputs = self.model(*self.inputs)
        self.calls = calls
        return outputs

    def _write_down(self, operation: str, result: Tensor, operands: list[Any]) -> None:
        """Called by autograd after each operation."""
        step = Step(operation, _snapshot(result), in_loss=self._in_loss)
        for x in operands:
            if not isinstance(x, Tensor):
                continue
            maker = self._step_of.get(x._node)
            if x._node is None and x.requires_grad:
                step.weights.append(x)
            elif maker and maker.operation in (*_RESHAPES, "Slice") and not maker.inputs:
                step.weights += maker.weights  # the w.T of x @ w.T
            else:
                step.inputs.append(maker)
                if step.data is None:
                    step.data = maker.values if maker else _snapshot(x)
        self.steps.append(step)
        if result._node is not None:
            self._step_of[result._node] = step

    def _name_step(self, label: str, module: nn.Module, inputs: tuple, output: Any) -> None:
        """Called after each layer, to give its name to the step that made its output."""
        step = self._step_of.get(getattr(output, "_node", None))
        if step and step.operation in (*_RESHAPES, "Add") and list(module.parameters()):
            step = step.feeder  # a layer is known by its product, whatever it does afterwards
        did_nothing = any(output is x for x in inputs) and not getattr(module, "inplace", False)
        if step and not step.layer and not did_nothing:
            step.layer, step.layer_shape = label, tuple(output.shape)

    def _as_one(self, label: str, layer: Any, forward: Any, /, *args: Any, **kwargs: Any) -> Any:
        """Run a recurrent or attention layer. Only the step that made its output is shown."""
        x = args[0] if args else None
        if isinstance(layer, SEQUENCE_LAYERS) and isinstance(x, Tensor) and x.ndim == 3:
            if x.is_floating_point() and not x.requires_grad:  # we want its gradient all the same
                with observed_by(None):
                    x = x.detach().requires_grad_().clone()
                args = (x, *args[1:])
            self.calls.append(Call(label, layer, x))

        start = len(self.steps)
        output = forward(*args, **kwargs)
        last = self._step_of.get(next(tensors_in(output)).grad_fn)
        for step in self.steps[start:]:
            step.part_of = label
        if last:
            last.part_of, last.layer, last.operation = "", label, type(layer).__name__
            last.weights, last.data = list(layer.parameters()), None
        return output


def tensors_in(value: Any) -> Iterator[Tensor]:
    """The tensors in nested tuples, lists and dicts."""
    if isinstance(value, Tensor):
        yield value
    elif isinstance(value, tuple | list | dict):
        for part in value.values() if isinstance(value, dict) else value:
            yield from tensors_in(part)


@contextmanager
def observed_by(observer: Callable[..., None] | None) -> Iterator[None]:
    token = engine.observer.set(observer)
    try:
        yield
    finally:
        engine.observer.reset(token)


@contextmanager
def leaving_no_mark() -> Iterator[None]:
    """A block that shows no warnings, and leaves the random stream where it was."""
    random_state = default_generator.state_bytes()
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")  # the findings say it better
            yield
    finally:
        default_generator.restore(random_state)


def _shuffled(targets: Any) -> Any:
    if not isinstance(targets, Tensor) or not targets.ndim:
        return targets
    return targets[np.random.default_rng(0).permutation(len(targets)).tolist()]


def _snapshot(x: Tensor) -> np.ndarray:
    return to_host(x.array).copy()


def _own_tensor(data: Any, model: nn.Module, is_input: bool = False) -> Any:
    """A copy that the model may edit. Arrays, tables and lists are converted to suit the model."""
    if data is None:
        return None
    if isinstance(data, Tensor):
        return data.detach().clone()
    if isinstance(data, tuple) and list(tensors_in(data)):  # an LSTM's state, or packed sequences
        parts = [_own_tensor(part, model) for part in data]
        return data._make(parts) if hasattr(data, "_make") else tuple(parts)
    converted = tensor(data.to_numpy() if hasattr(data, "to_numpy") else data)
    is_number = is_input and not any(isinstance(m, nn.Embedding) for m in model.modules())
    like = next(model.parameters(), converted)
    return converted.to(like if is_number or converted.is_floating_point() else like.device)
