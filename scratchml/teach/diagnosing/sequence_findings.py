"""The known ways for a network on sequences to fail. The others are in findings.py."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from scratchml import nn
from scratchml.autograd import Tensor, enable_grad
from scratchml.autograd.engine import topological_order
from scratchml.nn.embedding import TokenError
from scratchml.teach.diagnosing.findings import Finding
from scratchml.teach.diagnosing.recording import Recording, leaving_no_mark, tensors_in


def token_outside_the_vocabulary(recording: Recording, error: Exception) -> Iterator[Finding]:
    if isinstance(error, TokenError):
        yield Finding(
            "token outside the vocabulary",
            "an embedding has one row for each token, and this token has none.",
            str(error).partition(" num_embeddings")[0],
            "make num_embeddings the largest token plus one, and give unknown words a token of "
            "their own. If this embedding is for positions, the sequence is too long.",
        )


def batch_first_mixed_up(recording: Recording, error: Exception | None = None) -> Iterator[Finding]:
    """There is one target for each of the layer's time steps, where its batch was expected."""
    y = recording.targets
    if not isinstance(y, Tensor) or not y.ndim:
        return
    for call in recording.calls:
        first = call.layer.batch_first
        batch, steps = call.x.shape[:2] if first else call.x.shape[1::-1]
        is_for_each_place = y.shape[:2] == (steps, batch) or len(y) == steps * batch
        if len(y) == steps != batch and not is_for_each_place:
            yield Finding(
                "batch_first mixed up",
                "the layer takes the rows of the batch for time steps, so it mixes different rows "
                "and never reads along a sequence.",
                f"{call.name} has batch_first={first}, so it reads {tuple(call.x.shape)} as "
                f"{batch} sequences of {steps} steps. But there are {len(y)} targets.",
                f"give it batch_first={not first}, or swap its input with transpose(0, 1).",
            )
            return


def state_never_detached(recording: Recording) -> Iterator[Finding]:
    if name := _state_that_is_passed(recording) or _state_that_is_kept(recording):
        yield Finding(
            "hidden state never detached",
            "a state that is carried to the next batch brings its whole graph along. The next "
            "backward() then fails, or goes through every earlier batch, ever more slowly.",
            f"{name} is still attached to the graph of the batch before.",
            "cut it loose between batches: h = h.detach(), and for an LSTM c too. This is "
            "truncated backpropagation through time.",
        )


def _state_that_is_passed(recording: Recording) -> str | None:
    """An argument whose graph an earlier backward pass has freed, or an update has outdated."""
    for position, argument in enumerate(recording.given[1:], start=2):
        for x in tensors_in(argument):
            nodes = topological_order(x.grad_fn) if x.grad_fn else []
            if any(node.reads is None for node in nodes) or _is_stale(nodes):
                return f"argument {position} of the model"
    return None


def _is_stale(nodes: list[Any]) -> bool:
    return any(version.count != count for node in nodes for version, count in node.reads)


@enable_grad()
def _state_that_is_kept(recording: Recording) -> str | None:
    """An attribute that one forward pass leaves behind, and the next one computes with."""
    kept = {
        x.grad_fn: f"the attribute {name} of {label}"
        for label, module in recording.layers()
        for name, value in vars(module).items()
        for x in tensors_in(value)
        if x.grad_fn is not None
    }
    if not kept:
        return None
    with leaving_no_mark():
        outputs = [y.grad_fn for y in tensors_in(recording.run_again()) if y.grad_fn]
    return next((kept[n] for root in outputs for n in topological_order(root) if n in kept), None)


def gradient_through_time(recording: Recording) -> Iterator[Finding]:
    for call in recording.calls:
        if not isinstance(call.layer, nn.RNNBase) or call.grad is None or not call.grad.any():
            continue
        across = (0, 2) if call.layer.batch_first else (1, 2)
        sizes = np.sqrt(np.square(call.grad, dtype=np.float64).sum(axis=across))  # for each step
        sizes = np.trim_zeros(sizes, "b")  # steps after the last target have no gradient
        evidence = (
            f"at the input of {call.name}, the gradient is {sizes[-1]:.2g} at step {len(sizes)} "
            f"and {sizes[0]:.2g} at step 1."
        )
        if not sizes[0] <= 1000 * sizes[len(sizes) // 2 :].max():
            yield Finding(
                "exploding gradients through time",
                "each step back in time magnifies the gradient, so one update can ruin it all.",
                evidence,
                "call nn.utils.clip_grad_norm_ before each step, and start from smaller weights.",
            )
            return
        if np.mean(sizes < 1e-6 * sizes.max()) > 0.5:
            yield Finding(
                "vanishing gradients through time",
                "each step back in time shrinks the gradient, so most of the sequence teaches the "
                "network nothing.",
                evidence,
                "use an LSTM or a GRU, with the bias of its forget (or update) gate started at 1 "
                "or more. Or shorten the sequences, or average the outputs of all the steps.",
            )
            return


# These can explain why the forward pass raised.
ERROR_CAUSES = [token_outside_the_vocabulary, batch_first_mixed_up]
SEQUENCE_CAUSES: list[Any] = [batch_first_mixed_up, state_never_detached]
