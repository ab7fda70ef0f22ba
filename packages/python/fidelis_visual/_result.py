"""The result of a comparison."""

from dataclasses import dataclass, field
from typing import Literal

from ._schema.compare import Cause, Problem, Shortcut, View


@dataclass(frozen=True)
class Result:
    """The fields of `fidelis compare --json`, and its text."""

    verdict: Literal["pass", "fail", "error"]
    text: str = field(repr=False)
    """What `fidelis compare` prints."""
    score: float | None = None
    """The percentage of visible content that differs in the worst view. None if nothing was measured."""
    distance: float | None = None
    """How far off the candidate is, from 0 to 100. None if nothing was measured."""
    reward: float | None = None
    """From 0 to 1. A candidate that hangs or is empty has 0. None only if the reference or fidelis is at fault."""
    error: str | None = None
    """Why nothing was measured."""
    views: list[View] = field(default_factory=list, repr=False)
    causes: list[Cause] = field(default_factory=list, repr=False)
    problems: list[Problem] = field(default_factory=list, repr=False)
    shortcuts: list[Shortcut] = field(default_factory=list, repr=False)
    """The ways in which the candidate avoids the work, which lower the reward."""

    @property
    def passed(self) -> bool:
        return self.verdict == "pass"

    def __bool__(self) -> bool:
        """So that `assert compare(a, b)` fails when it should."""
        return self.passed


class MeasurementError(Exception):
    """Nothing could be measured. `result.problems` may say more."""

    def __init__(self, result: Result) -> None:
        super().__init__(result)
        self.result = result

    def __str__(self) -> str:
        return self.result.text
