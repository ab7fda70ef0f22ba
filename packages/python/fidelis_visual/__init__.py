"""Renders an original and its conversion, scores what a person would see, and says what to fix."""

import dataclasses
import os
from collections import deque
from collections.abc import Iterable
from concurrent.futures import Future

from typing_extensions import Unpack

from ._result import MeasurementError, Result
from ._schema.options import Options
from ._source import Source, encode
from ._worker import Reply, WorkerEnded, submit

__all__ = ["MeasurementError", "Options", "Result", "Source", "assert_alike", "compare", "compare_many"]

_Request = dict[str, object]


def compare(reference: Source, candidate: Source, **options: Unpack[Options]) -> Result:
    """Compares a candidate with its reference.

    Raises MeasurementError if nothing could be measured, and ValueError for a wrong option.
    """
    result = _result(submit(_request(reference, candidate, options)))
    if result.verdict == "error":
        raise MeasurementError(result)
    return result


def assert_alike(reference: Source, candidate: Source, **options: Unpack[Options]) -> None:
    """Fails a test with the findings, unless the candidate passes."""
    __tracebackhide__ = True
    result = compare(reference, candidate, **options)
    if not result.passed:
        raise AssertionError(f"the candidate does not look like the reference\n{result.text}")


def compare_many(pairs: Iterable[tuple[Source, Source]], **options: Unpack[Options]) -> list[Result]:
    """Scores pairs of a reference and a candidate, one a core at a time, and gives their results in order.

    A pair that cannot be measured gets the verdict "error", with no score and no distance, and the rest go on. Its
    reward is 0 if the candidate is at fault.
    Findings are left out unless `findings=True`. Only a few pairs are held at once, so `pairs` may be a generator.
    """
    options.setdefault("findings", False)
    most_pending = 2 * (os.cpu_count() or 1)
    pending: deque[tuple[_Request, Future[Reply]] | Result] = deque()
    results: list[Result] = []
    for reference, candidate in pairs:
        try:
            request = _request(reference, candidate, options)
        except (OSError, TypeError, ValueError) as cause:
            pending.append(_unmeasured(cause))
        else:
            pending.append((request, submit(request)))
        if len(pending) >= most_pending:
            results.append(_finish_first(pending))
    while pending:
        results.append(_finish_first(pending))
    return results


def _finish_first(pending: deque[tuple[_Request, Future[Reply]] | Result]) -> Result:
    first = pending.popleft()
    if isinstance(first, Result):
        return first
    request, reply = first
    if reply.exception() is not None:
        # Another pair may have brought the worker down. Tried alone, only that pair is lost.
        for other in pending:
            if not isinstance(other, Result):
                other[1].exception()
        reply = submit(request)
    return _result(reply)


def _request(reference: Source, candidate: Source, options: Options) -> _Request:
    return {"method": "compare", "reference": encode(reference), "candidate": encode(candidate), "options": options}


def _result(future: Future[Reply]) -> Result:
    try:
        reply = future.result()
    except WorkerEnded as cause:
        return _unmeasured(cause)
    if "refused" in reply:
        raise ValueError(reply["refused"])
    names = {field.name for field in dataclasses.fields(Result)}
    return Result(**{name: value for name, value in reply["result"].items() if name in names})


def _unmeasured(cause: Exception) -> Result:
    return Result(verdict="error", text=f"ERROR: {cause}", error=str(cause))
