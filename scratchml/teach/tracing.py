"""One forward and backward pass on a copy of a model, with every operation written down."""

import copy
import warnings
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from scratchml import nn
from scratchml.autograd import Tensor, enable_grad, engine
from scratchml.autograd.creation import tensor
from scratchml.autograd.generator import default_generator
from scratchml.backend import array_module, to_host

_RESHAPES = ("View", "UnsafeView", "Clone", "Squeeze", "Unsqueeze")


@dataclass(eq=False)
class Step:
    """One operation."""

    operation: str
    values: np.ndarray
    inputs: list["Step"]  # the steps that made its inputs
    data: np.ndarray | None  # its first input, if it has weights
    weights: list[nn.Parameter]
    layer: str = ""  # the module that returned it, if one did
    in_loss: bool = False
    grad: np.ndarray | None = None
    weight_grads: list[np.ndarray] = field(default_factory=list)

    @property
    def name(self) -> str:
        return self.layer or f"{self.operation.lower()}()"

    @property
    def feeder(self) -> "Step | None":
        """The step that computed its input, looking past reshapes and dropout."""
        step = next(iter(self.inputs), None)
        while step and (step.operation in _RESHAPES or step.layer.endswith("(Dropout)")):
            step = next(iter(step.inputs), None)
        return step


@enable_grad()
def trace(
    model: nn.Module, loss_fn: Callable[..., Tensor], inputs: Any, targets: Any
) -> list[Step]:
    """The steps from the inputs to the loss, which is the last."""
    model = copy.deepcopy(model).requires_grad_()
    loss_fn = copy.deepcopy(loss_fn) if isinstance(loss_fn, nn.Module) else loss_fn
    inputs, targets = (_own_tensor(data, model) for data in (inputs, targets))
    steps: list[Step] = []
    step_of: dict[Any, Step] = {}  # by node

    def write_down(name: str, result: Tensor, operands: list[Any]) -> None:
        weights = [x for x in operands if isinstance(x, nn.Parameter)]
        others = [x for x in operands if isinstance(x, Tensor) and not isinstance(x, nn.Parameter)]
        makers = [step_of[x._node] for x in others if x._node in step_of]
        data = to_host(others[0].array).copy() if weights and others else None
        operation = name.partition("Backward")[0]
        steps.append(Step(operation, to_host(result.array).copy(), makers, data, weights))
        if result._node is not None:
            step_of[result._node] = steps[-1]

    for name, module in model.named_modules():
        if not module._modules:
            module.register_forward_hook(
                _labeller(f"{name} ({type(module).__name__})".strip(), step_of)
            )

    random_state, token = default_generator.state_bytes(), engine.observer.set(write_down)
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")  # the findings say it better
            outputs = model(inputs)
            n_model_steps = len(steps)
            loss = loss_fn(outputs, targets)
    finally:
        engine.observer.reset(token)
        default_generator.restore(random_state)
    if not isinstance(loss, Tensor) or loss.numel() != 1 or loss.grad_fn is None:
        raise ValueError(
            "loss_fn must return one number, as a tensor computed from the model's parameters. "
            "Use reduction='mean', and look for a detach() or item() on the way."
        )

    with np.errstate(all="ignore"):
        seed = array_module(loss.array).ones_like(loss.array)
        grads = {at: to_host(grad) for at, grad in engine.gradients(loss.grad_fn, seed, True)}
    for node, step in step_of.items():
        step.grad = grads.get(node)
        step.weight_grads = [grads[weight] for weight in step.weights if weight in grads]
    for step in steps[n_model_steps:]:
        step.in_loss = True
    return steps[: steps.index(step_of[loss.grad_fn]) + 1]


def _labeller(label: str, step_of: dict[Any, Step]) -> Callable[..., None]:
    def hook(module: nn.Module, inputs: tuple, output: Any) -> None:
        step = step_of.get(getattr(output, "_node", None))
        if step and step.operation in _RESHAPES and module._own_parameters():
            step = step.feeder  # a layer that reshapes its result is known by its product
        did_nothing = any(output is x for x in inputs) and not getattr(module, "inplace", False)
        if step is not None and not step.layer and not did_nothing:
            step.layer = label

    return hook


def _own_tensor(data: Any, model: nn.Module) -> Tensor:
    """A copy that the model may edit. Arrays and lists are converted to suit the model."""
    if isinstance(data, Tensor):
        return data.detach().clone()
    like, converted = next(model.parameters(), None), tensor(data)
    if like is None:
        return converted
    return converted.to(like) if converted.is_floating_point() else converted.to(like.device)
