"""Lowering the learning rate as training goes on: large steps to arrive, small ones to settle.

Call a scheduler's `step` after the optimiser's, usually once an epoch. The schedules multiply the
current rate, so several can act together, and a rate that you set by hand is kept.
"""

import math
from collections.abc import Callable, Iterable
from typing import Any

from scratchml.keywords import announce_options
from scratchml.manual import public_names
from scratchml.optim.optimizer import Optimizer
from scratchml.validation.parameters import between, one_of, whole

__all__ = [
    "CosineAnnealingLR", "ExponentialLR", "LRScheduler", "LambdaLR", "MultiStepLR",
    "ReduceLROnPlateau", "StepLR",
]  # fmt: skip
__dir__ = public_names(globals())


class LRScheduler:
    """A subclass writes `get_lr`: each group's rate for the epoch `self.last_epoch`.

    Options:
        optimizer: The optimiser whose rate is changed.
        gamma: The factor by which the rate is multiplied. Lower it for a faster fall.
        last_epoch: To resume a run, the number of the last epoch that was finished.
    """

    def __init_subclass__(cls, **options: Any) -> None:
        super().__init_subclass__(**options)
        announce_options(cls)

    def __init__(self, optimizer: Optimizer, last_epoch: int = -1) -> None:
        self.optimizer, self.last_epoch = optimizer, last_epoch
        self.base_lrs = [g.setdefault("initial_lr", g["lr"]) for g in optimizer.param_groups]
        self.step()

    def get_lr(self) -> list[float]:
        raise NotImplementedError(f"{type(self).__name__} needs a get_lr method.")

    def _get_closed_form_lr(self) -> list[float]:
        """The rates from `base_lrs` and `last_epoch` alone, whatever they are now."""
        return self.get_lr()

    def step(self, epoch: int | None = None) -> None:
        """Go on to the next epoch, or jump to `epoch`."""
        self.last_epoch = self.last_epoch + 1 if epoch is None else epoch
        rates = self.get_lr() if epoch is None else self._get_closed_form_lr()
        for group, lr in zip(self.optimizer.param_groups, rates):
            group["lr"] = lr

    def get_last_lr(self) -> list[float]:
        return [group["lr"] for group in self.optimizer.param_groups]

    def state_dict(self) -> dict[str, Any]:
        """The schedule's place. The rate itself is saved with the optimiser."""
        return {k: v for k, v in vars(self).items() if k not in ("optimizer", "lr_lambdas")}

    def load_state_dict(self, state_dict: dict[str, Any]) -> None:
        names = self.state_dict().keys()
        if missing := names - state_dict.keys():
            kind = type(self).__name__
            raise ValueError(f"This is not the state of a {kind}: it lacks {sorted(missing)}.")
        vars(self).update({name: state_dict[name] for name in names})


announce_options(LRScheduler)
_LRScheduler = LRScheduler  # its name in older lessons


class StepLR(LRScheduler):
    """lr = lr0 * gamma ** (epoch // step_size)

    Options:
        step_size: The number of epochs between two cuts.
    """

    def __init__(
        self, optimizer: Optimizer, step_size: int, gamma: float = 0.1, last_epoch: int = -1
    ) -> None:
        whole(1).check("step_size", step_size)
        self.step_size, self.gamma = step_size, gamma
        super().__init__(optimizer, last_epoch)

    def get_lr(self) -> list[float]:
        is_due = self.last_epoch > 0 and self.last_epoch % self.step_size == 0
        return [lr * self.gamma if is_due else lr for lr in self.get_last_lr()]

    def _get_closed_form_lr(self) -> list[float]:
        return [lr * self.gamma ** (self.last_epoch // self.step_size) for lr in self.base_lrs]


class ExponentialLR(StepLR):
    """lr = lr0 * gamma ** epoch"""

    def __init__(self, optimizer: Optimizer, gamma: float, last_epoch: int = -1) -> None:
        super().__init__(optimizer, 1, gamma, last_epoch)


class MultiStepLR(LRScheduler):
    """The rate is multiplied by gamma at each milestone.

    Options:
        milestones: The epochs at which the rate is cut.
    """

    def __init__(
        self,
        optimizer: Optimizer,
        milestones: Iterable[int],
        gamma: float = 0.1,
        last_epoch: int = -1,
    ) -> None:
        self.milestones, self.gamma = list(milestones), gamma
        super().__init__(optimizer, last_epoch)

    def get_lr(self) -> list[float]:
        cuts = self.milestones.count(self.last_epoch)
        return [lr * self.gamma**cuts if cuts else lr for lr in self.get_last_lr()]

    def _get_closed_form_lr(self) -> list[float]:
        cuts = sum(milestone <= self.last_epoch for milestone in self.milestones)
        return [lr * self.gamma**cuts for lr in self.base_lrs]


class CosineAnnealingLR(LRScheduler):
    """The rate falls along half a cosine wave (Loshchilov and Hutter, 2017).

    Options:
        T_max: The number of epochs that the fall takes. Usually the length of the run.
        eta_min: The rate at the bottom.
    """

    def __init__(
        self, optimizer: Optimizer, T_max: int, eta_min: float = 0.0, last_epoch: int = -1
    ) -> None:
        between(0, math.inf, "()").check("T_max", T_max)
        self.T_max, self.eta_min = T_max, eta_min
        super().__init__(optimizer, last_epoch)

    def _get_closed_form_lr(self) -> list[float]:
        # η = η_min + (η₀ − η_min) · (1 + cos(π·t/T)) / 2
        height = _cosine(self.last_epoch / self.T_max)
        return [self.eta_min + (lr - self.eta_min) * height for lr in self.base_lrs]

    def get_lr(self) -> list[float]:
        if self.last_epoch == 0:
            return self.get_last_lr()
        now, before = (_cosine(t / self.T_max) for t in (self.last_epoch, self.last_epoch - 1))
        if before == 0:  # rising again from the bottom
            return self._get_closed_form_lr()
        return [self.eta_min + (lr - self.eta_min) * now / before for lr in self.get_last_lr()]


def _cosine(progress: float) -> float:
    return (1 + math.cos(math.pi * progress)) / 2


class LambdaLR(LRScheduler):
    """lr = lr0 * lr_lambda(epoch). Use it for a warm-up, or any schedule of your own.

    Options:
        lr_lambda: A function from the epoch to a factor, or one for each parameter group.
    """

    def __init__(self, optimizer: Optimizer, lr_lambda: Any, last_epoch: int = -1) -> None:
        self.lr_lambdas: list[Callable[[int], float]] = _per_group(
            optimizer, lr_lambda, "lr_lambda"
        )
        super().__init__(optimizer, last_epoch)

    def get_lr(self) -> list[float]:
        return [lr * factor(self.last_epoch) for lr, factor in zip(self.base_lrs, self.lr_lambdas)]


class ReduceLROnPlateau(LRScheduler):
    """The rate is cut when a metric stops improving. Call `step(validation_loss)`.

    Options:
        mode: "min" if a lower metric is better, and "max" if a higher one is.
        factor: By which the rate is multiplied.
        patience: How many epochs without improvement are allowed. Raise it for a noisy metric.
        threshold, threshold_mode: The least change that counts as an improvement, as a part of
            the best value ("rel") or as an amount ("abs").
        cooldown: How many epochs after a cut are not counted.
        min_lr: The lowest rate.
        eps: A cut that is smaller than this is not made.
    """

    def __init__(
        self,
        optimizer: Optimizer,
        mode: str = "min",
        factor: float = 0.1,
        patience: int = 10,
        threshold: float = 1e-4,
        threshold_mode: str = "rel",
        cooldown: int = 0,
        min_lr: Any = 0,
        eps: float = 1e-8,
    ) -> None:
        one_of("min", "max").check("mode", mode)
        one_of("rel", "abs").check("threshold_mode", threshold_mode)
        between(0, 1, "[)").check("factor", factor)
        self.optimizer, self.mode, self.factor, self.patience = optimizer, mode, factor, patience
        self.threshold, self.threshold_mode, self.cooldown = threshold, threshold_mode, cooldown
        self.min_lrs, self.eps = _per_group(optimizer, min_lr, "min_lr"), eps
        self.best = math.inf if mode == "min" else -math.inf
        self.last_epoch = self.num_bad_epochs = self.cooldown_counter = 0

    def step(self, metrics: Any, epoch: int | None = None) -> None:  # type: ignore[override]
        self.last_epoch = self.last_epoch + 1 if epoch is None else epoch
        sign = 1 if self.mode == "max" else -1
        margin = sign * self.threshold
        to_beat = self.best * (1 + margin) if self.threshold_mode == "rel" else self.best + margin
        self.num_bad_epochs += 1
        if sign * float(metrics) > sign * to_beat:
            self.best, self.num_bad_epochs = float(metrics), 0
        if self.cooldown_counter:
            self.cooldown_counter, self.num_bad_epochs = self.cooldown_counter - 1, 0

        if self.num_bad_epochs > self.patience:
            self.cooldown_counter, self.num_bad_epochs = self.cooldown, 0
            for group, min_lr in zip(self.optimizer.param_groups, self.min_lrs):
                lower = max(group["lr"] * self.factor, min_lr)
                if group["lr"] - lower > self.eps:
                    group["lr"] = lower


def _per_group(optimizer: Optimizer, value: Any, name: str) -> list[Any]:
    n = len(optimizer.param_groups)
    values = list(value) if isinstance(value, list | tuple) else [value] * n
    if len(values) != n:
        raise ValueError(f"{name} needs one entry for each of {n} groups, not {len(values)}.")
    return values
