"""Lowering the learning rate as training goes on: large steps to arrive, small ones to settle."""

from typing import Any

from scratchml.optim.optimizer import Optimizer
from scratchml.validation.parameters import whole


class StepLR:
    """Multiply the rate by `gamma` at every `step_size`-th call of `step`."""

    def __init__(
        self, optimizer: Optimizer, step_size: int, gamma: float = 0.1, last_epoch: int = -1
    ) -> None:
        whole(1).check("step_size", step_size)
        self.optimizer, self.step_size, self.gamma = optimizer, step_size, gamma
        self.last_epoch = last_epoch
        self.base_lrs = [g.setdefault("initial_lr", g["lr"]) for g in optimizer.param_groups]
        self.step()

    def step(self) -> None:
        self.last_epoch += 1
        if self.last_epoch and self.last_epoch % self.step_size == 0:
            for group in self.optimizer.param_groups:
                group["lr"] *= self.gamma

    def get_last_lr(self) -> list[float]:
        return [group["lr"] for group in self.optimizer.param_groups]

    def state_dict(self) -> dict[str, Any]:
        """The schedule's place. The rate itself is saved with the optimiser."""
        return {name: value for name, value in vars(self).items() if name != "optimizer"}

    def load_state_dict(self, state_dict: dict[str, Any]) -> None:
        names = self.state_dict().keys()
        if missing := names - state_dict.keys():
            raise ValueError(f"This is not the state of a StepLR: it lacks {sorted(missing)}.")
        vars(self).update({name: state_dict[name] for name in names})
