"""One forward and backward pass on a copy of a model, with every operation written down."""

import copy
import functools
import warnings
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import numpy as np

from scratchml import nn
from scratchml.autograd import Tensor, enable_grad, engine
from scratchml.autograd.creation import tensor
from scratchml.autograd.generator import default_generator
from scratchml.backend import array_module, to_host

_RESHAPES = ("View", "UnsafeView", "Clone", "Squeeze", "Unsqueeze", "T", "Transpose", "Permute")


@dataclass(eq=False)
class Step:
    """One operation."""

    operation: str
    values: np.ndarray
    inputs: list["Step | None"] = field(default_factory=list)  # None for data and constants
    weights: list[Tensor] = field(default_factory=list)
    data: np.ndarray | None = None  # what its weights were applied to
    layer: str = ""  # the module that returned it, if one did
    in_loss: bool = False
    grad: np.ndarray | None = None
    weight_grads: list[np.ndarray] = field(default_factory=list)

    @property
    def name(self) -> str:
        return self.layer or f"{self.operation.lower()}()"

    @property
    def feeder(self) -> "Step | None":
        """The step that computed its input, looking past reshapes, dropout and an added bias."""
        step = next(filter(None, self.inputs), None)
        while (
            step
            and len(step.inputs) == 1
            and step.operation in (*_RESHAPES, "Dropout", "Mul", "Add")
        ):
            step = step.inputs[0]
        return step


class Trace(NamedTuple):
    steps: list[Step]  # from the inputs, which are the first, to the loss, which is the last
    has_learnt: bool  # whether the outputs suit their own targets far better than other rows'


@enable_grad()
def trace(model: nn.Module, loss_fn: Callable[..., Tensor], inputs: Any, targets: Any) -> Trace:
    model = copy.deepcopy(model).requires_grad_()
    loss_fn = copy.deepcopy(loss_fn) if isinstance(loss_fn, nn.Module) else loss_fn
    inputs, targets = _own_tensor(inputs, model, is_input=True), _own_tensor(targets, model)

    recorder = _Recorder(inputs)
    for name, module in model.named_modules():
        if not module._modules:
            label = f"{name} ({type(module).__name__})" if name else type(module).__name__
            module.register_forward_hook(functools.partial(recorder.name_step, label))
    with _leaving_no_mark():
        with recorder:
            outputs = model(inputs)
            recorder.in_loss = True
            loss = loss_fn(outputs, targets)
        loss_by_chance = loss_fn(outputs, _shuffled(targets))
    if not isinstance(loss, Tensor) or loss.numel() != 1 or loss.grad_fn is None:
        raise ValueError(
            "loss_fn must return one number, as a tensor computed from the model's parameters. "
            "Use reduction='mean', and look for a detach() or item() on the way."
        )

    with np.errstate(all="ignore"):
        seed = array_module(loss.array).ones_like(loss.array)
        grads = {at: to_host(grad) for at, grad in engine.gradients(loss.grad_fn, seed, True)}
    for node, step in recorder.step_of.items():
        step.grad = grads.get(node)
        step.weight_grads = [grads[weight] for weight in step.weights if weight in grads]
    last = recorder.steps.index(recorder.step_of[loss.grad_fn])
    return Trace(recorder.steps[: last + 1], 0 <= loss.item() < loss_by_chance.item() / 4)


class _Recorder:
    """Inside a `with` block, it makes a step of every operation."""

    def __init__(self, inputs: Tensor) -> None:
        self.steps = [Step("Input", _snapshot(inputs))]
        self.step_of: dict[Any, Step] = {}  # by the node that autograd made for it
        self.in_loss = False

    def __enter__(self) -> None:
        self.token = engine.observer.set(self.write_down)

    def __exit__(self, *_: Any) -> None:
        engine.observer.reset(self.token)

    def write_down(self, name: str, result: Tensor, operands: list[Any]) -> None:
        """Called by autograd after each operation."""
        step = Step(name.partition("Backward")[0], _snapshot(result), in_loss=self.in_loss)
        for x in operands:
            if not isinstance(x, Tensor):
                continue
            maker = self.step_of.get(x._node)
            if x._node is None and x.requires_grad:
                step.weights.append(x)
            elif maker and maker.operation in _RESHAPES and not maker.inputs:  # the w.T of x @ w.T
                step.weights += maker.weights
            else:
                step.inputs.append(maker)
                if step.data is None:
                    step.data = maker.values if maker else _snapshot(x)
        if step.operation == "UnsafeView" and step.inputs and step.weights:
            step.operation = "Mm"  # torch has this odd name for a product of many dimensions
        self.steps.append(step)
        if result._node is not None:
            self.step_of[result._node] = step

    def name_step(self, label: str, module: nn.Module, inputs: tuple, output: Any) -> None:
        """Called after each layer, to give its name to the step that made its output."""
        step = self.step_of.get(getattr(output, "_node", None))
        if step and step.operation in (*_RESHAPES, "Add") and list(module.parameters(False)):
            step = step.feeder  # a layer is known by its product, whatever it does afterwards
        did_nothing = any(output is x for x in inputs) and not getattr(module, "inplace", False)
        if step and not step.layer and not did_nothing:
            step.layer = label


@contextmanager
def _leaving_no_mark() -> Iterator[None]:
    random_state = default_generator.state_bytes()
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")  # the findings say it better
            yield
    finally:
        default_generator.restore(random_state)


def _shuffled(targets: Any) -> Any:
    if targets is None or not targets.ndim:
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
    converted = tensor(data.to_numpy() if hasattr(data, "to_numpy") else data)
    like = next(model.parameters(), converted)
    return converted.to(like if is_input or converted.is_floating_point() else like.device)
