"""Independent fits, spread over processors or over a cluster by joblib.

    with joblib.parallel_config(backend="dask"):
        search.fit(X, y)

A worker is another thread or process, which starts on the default back end. So each task carries
the name of the back end that was active when it was sent.
"""

from collections.abc import Callable, Iterable
from typing import Any, NamedTuple

from scratchml.backend import get_backend, on_gpu, to_host, use_backend
from scratchml.progress import progress_bar
from scratchml.validation.parameters import INTEGER, NONE, VERBOSE


class Workers(NamedTuple):
    """The options, common to every search and cross-validation, for how fits are run."""

    n_jobs: int | None
    pre_dispatch: int | str
    verbose: int

    def run(self, function: Callable[..., Any], shared: tuple, tasks: Iterable[tuple]) -> list[Any]:
        """[function(*shared, *task) for task in tasks], in that order."""
        import joblib

        (NONE | INTEGER).check("n_jobs", self.n_jobs)
        VERBOSE.check("verbose", self.verbose)
        if joblib.effective_n_jobs(self.n_jobs) > 1:  # processes can share the host's memory
            shared = tuple(to_host(value) if on_gpu(value) else value for value in shared)
        # Most of joblib's back ends can hand results over as they finish, which moves the bar.
        streams = joblib.parallel.get_active_backend()[0].supports_return_generator
        parallel = joblib.Parallel(
            self.n_jobs,
            pre_dispatch=self.pre_dispatch,
            return_as="generator" if streams else "list",
        )
        if self.verbose:
            tasks = list(tasks)  # a bar needs their number; otherwise they are made as needed
        backend, total = get_backend(), len(tasks) if isinstance(tasks, list) else None
        calls = (joblib.delayed(_on_backend)(backend, function, *shared, *task) for task in tasks)
        results = []
        with progress_bar(total=total, label="Fits", verbose=self.verbose) as bar:
            for result in parallel(calls):
                results.append(result)
                bar.update(1)
        return results


def _on_backend(backend: str, function: Callable[..., Any], *arguments: Any) -> Any:
    with use_backend(backend):
        return function(*arguments)
