"""Independent fits, spread over processors or over a cluster by joblib.

    with joblib.parallel_config(backend="dask"):
        search.fit(X, y)

A worker is another thread or process, which starts with the default settings. So each task carries
the back end, the path and the configuration that were in force when it was sent.
"""

from collections.abc import Callable, Iterable
from typing import Any, NamedTuple

from scratchml.backend import get_backend, on_gpu, to_host, use_backend
from scratchml.base.output import config_context, get_config
from scratchml.paths import get_path, use_path
from scratchml.progress import progress_bar
from scratchml.validation.parameters import INTEGER, NONE, VERBOSE


class Workers(NamedTuple):
    """How a list of fits is run."""

    n_jobs: int | None
    pre_dispatch: int | str = "2*n_jobs"
    verbose: int = 0
    label: str = "Fits"  # of the progress bar
    prefer: str | None = None  # "threads" suits work that is mostly large array operations

    def run(self, function: Callable[..., Any], shared: tuple, tasks: Iterable[tuple]) -> list[Any]:
        """[function(*shared, *task) for task in tasks], in that order."""
        import joblib

        (NONE | INTEGER).check("n_jobs", self.n_jobs)
        VERBOSE.check("verbose", self.verbose)
        backend, _ = joblib.parallel.get_active_backend(prefer=self.prefer)
        if joblib.effective_n_jobs(self.n_jobs) > 1 and not getattr(backend, "uses_threads", False):
            shared = tuple(to_host(value) if on_gpu(value) else value for value in shared)
        # Most of joblib's back ends can hand results over as they finish, which moves the bar.
        return_as = "generator" if backend.supports_return_generator else "list"
        parallel = joblib.Parallel(
            self.n_jobs, pre_dispatch=self.pre_dispatch, prefer=self.prefer, return_as=return_as
        )
        if self.verbose:
            tasks = list(tasks)  # a bar needs their number; otherwise they are made as needed
        settings = get_backend(), get_path(), get_config()
        calls = (joblib.delayed(_call)(settings, function, *shared, *task) for task in tasks)
        results, total = [], len(tasks) if isinstance(tasks, list) else None
        with progress_bar(total, self.label, self.verbose) as bar:
            for result in parallel(calls):
                results.append(result)
                bar.update(1)
        return results


def _call(settings: tuple, function: Callable[..., Any], *arguments: Any) -> Any:
    backend, path, config = settings
    with use_backend(backend), use_path(path), config_context(**config):
        return function(*arguments)
