"""Make pytest collect scenario files, and offer clusters to tests written in Python.

pytest loads this for every project in the environment, so the harness is imported only when used.
"""

import contextlib
import re
from collections.abc import Callable, Generator, Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Any

import pytest

from slurm_releasable.errors import MissingToolError, ReleasableError

if TYPE_CHECKING:
    from slurm_releasable.cluster.backend import Backend
    from slurm_releasable.cluster.base import Cluster
    from slurm_releasable.scenario.model import Scenario
    from slurm_releasable.scenario.session import Session

_BACKEND = pytest.StashKey["Backend"]()
_LOOKS_LIKE_A_SCENARIO = re.compile(rb"^\s+slurm\.conf:", re.M)


def pytest_addoption(parser: pytest.Parser) -> None:
    group = parser.getgroup("releasable", "Slurm scenarios")
    add = group.addoption
    add("--releasable-select", choices=["releasable", "stock"], help="force this select plugin")
    add("--releasable-sanitizer", choices=["asan", "valgrind"], help="run slurmctld in it")
    add("--releasable-backend", choices=["docker", "vm"], help="containers, or with cgroup v2")
    add(
        "--releasable-proctrack", choices=["cgroup", "cgroup_releasable"], help="force this tracker"
    )
    add("--releasable-logs", default="releasable-logs", help="where the logs of failures go")
    add("--releasable-slurm-prefix", type=Path, help="use the Slurm installed here, not Docker")
    add("--releasable-slurm-source", type=Path, help="the configured tree that it was built from")
    add("--releasable-per-core", type=int, metavar="N", help="with -n auto, N workers a core")


@pytest.hookimpl(optionalhook=True, tryfirst=True)
def pytest_xdist_auto_num_workers(config: pytest.Config) -> int | None:
    if (per_core := config.getoption("releasable_per_core")) is None:
        return None
    if per_core < 1:
        raise pytest.UsageError("--releasable-per-core must be at least 1")
    from slurm_releasable.cluster import machine

    return machine.clusters_at_once(per_core)


@pytest.hookimpl(wrapper=True)
def pytest_runtest_setup() -> Generator[None, None, None]:
    with _skipping_for_a_missing_tool():
        return (yield)


@pytest.hookimpl(wrapper=True)
def pytest_runtest_call() -> Generator[None, None, None]:
    with _skipping_for_a_missing_tool():
        return (yield)


@contextlib.contextmanager
def _skipping_for_a_missing_tool() -> Iterator[None]:
    try:
        yield
    except MissingToolError as error:
        from slurm_releasable.cluster import machine

        if machine.is_ci():
            raise pytest.fail.Exception(f"{error}; in CI that is an error", False) from None
        raise pytest.skip.Exception(str(error)) from None


def pytest_configure(config: pytest.Config) -> None:
    """A wrong Slurm is reported once, before any test."""
    if config.getoption("releasable_slurm_prefix") or config.getoption("releasable_slurm_source"):
        try:
            _backend(config)
        except MissingToolError:
            pass  # each test reports it
        except ReleasableError as error:
            raise pytest.UsageError(
                re.sub("--(?=slurm|backend)", "--releasable-", str(error))
            ) from None


def pytest_collect_file(file_path: Path, parent: pytest.Collector) -> "ScenarioFile | None":
    """YAML that is named on the command line, is under scenarios/, or has a slurm.conf."""
    if file_path.suffix.lower() not in (".yaml", ".yml"):
        return None
    root = parent.config.rootpath
    folders = file_path.relative_to(root).parts if file_path.is_relative_to(root) else ()
    named = parent.session.isinitpath(file_path)
    if named or "scenarios" in folders or _LOOKS_LIKE_A_SCENARIO.search(file_path.read_bytes()):
        return ScenarioFile.from_parent(parent, path=file_path)
    return None


def _backend(config: pytest.Config) -> "Backend":
    from slurm_releasable.cluster.backend import choose_backend

    if _BACKEND not in config.stash:
        prefix, source = (
            config.getoption(f"releasable_slurm_{key}") for key in ("prefix", "source")
        )
        name, logs = (config.getoption(f"releasable_{key}") for key in ("backend", "logs"))
        config.stash[_BACKEND] = choose_backend(prefix, source, name=name, logs=Path(logs))
    return config.stash[_BACKEND]


def _with_options(scenario: "Scenario", config: pytest.Config) -> "Scenario":
    chosen = {key: config.getoption(f"releasable_{key}") for key in ("select", "sanitizer")}
    return scenario.with_cluster(**{key: value for key, value in chosen.items() if value})


class ScenarioFile(pytest.File):
    def collect(self) -> Iterator["ScenarioItem"]:
        from slurm_releasable.scenario.load import load_file

        try:
            scenarios = load_file(self.path)
        except ReleasableError as error:
            raise self.CollectError(str(error)) from None
        for scenario in scenarios:
            yield ScenarioItem.from_parent(self, name=scenario.label, scenario=scenario)


class ScenarioItem(pytest.Item):
    def __init__(self, *, scenario: "Scenario", **arguments: Any) -> None:
        super().__init__(**arguments)
        self.scenario = _with_options(scenario, self.config)

    def runtest(self) -> None:
        from slurm_releasable.scenario.runner import Runner

        logs = Path(self.config.getoption("releasable_logs"))
        proctrack = self.config.getoption("releasable_proctrack")
        runner = Runner(_backend(self.config), logs, proctrack=proctrack)
        try:
            runner.prepare(self.scenario)
        except MissingToolError:
            raise
        except ReleasableError as error:
            raise pytest.fail.Exception(str(error), pytrace=False) from None
        outcome = runner.run(self.scenario)
        if outcome.status == "skipped":
            pytest.skip(outcome.message)
        if outcome.status != "passed":
            pytest.fail(outcome.report, pytrace=False)

    def reportinfo(self) -> tuple[Path, int, str]:
        return self.path, 0, f"{self.name}: {self.scenario.name}"


@pytest.fixture(scope="session")
def releasable_backend(pytestconfig: pytest.Config) -> "Backend":
    """What makes the clusters."""
    return _backend(pytestconfig)


@pytest.fixture
def start_session(request: pytest.FixtureRequest) -> Iterator[Callable[..., "Session"]]:
    """Start a cluster from a scenario's text or path, and play the scenario's own steps.

    When the test ends, the run is held to the promises and the cluster is removed.
    """
    from slurm_releasable.scenario.load import load_file, load_text
    from slurm_releasable.scenario.runner import Runner
    from slurm_releasable.scenario.session import Session

    with contextlib.ExitStack() as stack:

        def start(source: str | Path) -> Session:
            loaded = load_file(source) if isinstance(source, Path) else load_text(source)
            backend = _backend(request.config)
            scenario = _with_options(loaded[0], request.config).timed_for(backend)
            if refusal := Runner(backend).refusal(scenario):
                (pytest.skip if refusal.status == "skipped" else pytest.fail)(refusal.message)
            cluster = stack.enter_context(backend.cluster(scenario.spec))
            session = stack.enter_context(Session(cluster, scenario))
            for step in scenario.steps:
                session.do(step)
            return session

        yield start


@pytest.fixture
def slurm_session(start_session: Callable[..., "Session"]) -> "Session":
    """A session on the demo's cluster: n1 and n2, `low` and `urgent`, 10 releasable `abaqus`."""
    from slurm_releasable import bundled

    demo = bundled.demo_scenario().read_text(encoding="utf-8")
    return start_session(demo.partition("\nsteps:")[0] + "\n")


@pytest.fixture
def cluster(slurm_session: "Session") -> "Cluster":
    """That session's cluster, for running commands on."""
    return slurm_session.cluster
