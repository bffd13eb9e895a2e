"""Optimisers, with PyTorch's rules and defaults, and the trainer that applies them."""

import os
from dataclasses import dataclass
from typing import ClassVar, Literal, get_args

from .. import _native
from .._dtypes import DTypeLike, as_dtype
from .._native import DType
from ..errors import InvalidArgumentError
from ._graph import Tensor

Decay = Literal["none", "linear", "cosine"]


@dataclass(frozen=True)
class Sgd:
    learning_rate: float = 1e-3
    momentum: float = 0
    weight_decay: float = 0


@dataclass(frozen=True)
class Adam:
    learning_rate: float = 1e-3
    beta1: float = 0.9
    beta2: float = 0.999
    epsilon: float = 1e-8
    weight_decay: float = 0
    _decouples: ClassVar[bool] = False


@dataclass(frozen=True)
class AdamW(Adam):
    weight_decay: float = 1e-2
    _decouples: ClassVar[bool] = True


@dataclass(frozen=True)
class Schedule:
    """A factor on the learning rate. It rises to 1 over the warm-up, and then falls to `floor` after `steps` in all."""

    decay: Decay = "none"
    steps: int = 0
    warm_up_steps: int = 0
    floor: float = 0


class Trainer:
    """Records a whole step for the parameters that `loss` depends on. A graph has one trainer at a time."""

    def __init__(
        self,
        loss: Tensor,
        optimiser: Sgd | Adam,
        *,
        schedule: Schedule | None = None,
        max_gradient_norm: float = 0,
        decays_vectors: bool = True,
        precision: DTypeLike = DType.float32,
    ) -> None:
        schedule = schedule or Schedule()
        if not isinstance(loss, Tensor) or not isinstance(optimiser, Sgd | Adam):
            raise TypeError("a trainer takes a Tensor, and Sgd, Adam or AdamW")
        if schedule.decay not in get_args(Decay):
            raise InvalidArgumentError(f"decay is {schedule.decay!r}, and must be one of {get_args(Decay)}")
        options = (get_args(Decay).index(schedule.decay), max_gradient_norm, decays_vectors, as_dtype(precision))
        self._native = _native.create_trainer(loss._native, optimiser, schedule, *options)

    def run(self, steps: int = 1) -> None:
        """Takes that many steps, and waits for them. Ctrl-C stops it between two."""
        self._native.run(steps)

    @property
    def losses(self) -> list[float]:
        """Of each step so far."""
        return self._native.losses()

    def save(self, file: str | os.PathLike[str]) -> None:
        """A checkpoint, which C++ opens too."""
        self._native.save(file)

    def load(self, file: str | os.PathLike[str]) -> None:
        self._native.load(file)
