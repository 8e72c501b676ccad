"""Reports unittest's results to replaybench. Every Python process of a check loads this first.

The fields that it sends are those of finding, in findings.go.
"""

from __future__ import annotations

import os
import sys

TYPE_CHECKING = False  # Importing typing would slow every start.
if TYPE_CHECKING:
    from types import ModuleType
    from typing import Any

PIPE = "REPLAYBENCH_RESULTS"
STATUSES = {
    "addSuccess": "pass",
    "addExpectedFailure": "skip",
    "addSkip": "skip",
    "addFailure": "fail",
    "addError": "fail",
    "addUnexpectedSuccess": "fail",
}


class Run:
    """One run of tests. While it lasts, the runs that its tests start cannot find the pipe."""

    def __init__(self, result: Any) -> None:
        import atexit
        import json

        self.path = os.environ.pop(PIPE)
        # Tests may replace these with mocks.
        self.write, self.encode = os.write, json.JSONEncoder().encode
        self.folder = os.getcwd()
        self.pipe = os.open(self.path, os.O_WRONLY)
        self.send(Runs=1)
        self.ended = False
        atexit.register(self.end)  # Some runners never call stopTestRun.
        for method in [*STATUSES, "addSubTest", "stopTestRun"]:
            self.listen(result, method)

    def send(self, **finding: Any) -> None:
        self.write(self.pipe, self.encode(finding).encode() + b"\n")

    def end(self) -> None:
        if not self.ended:
            self.ended = True
            self.send(Runs=-1)
            os.environ[PIPE] = self.path

    def listen(self, result: Any, method: str) -> None:
        original = getattr(result, method, None)

        def listener(*args: Any, **named: Any) -> Any:
            self.note(method, *args, *named.values())
            return original(*args, **named)

        if original:
            setattr(result, method, listener)

    def note(self, method: str, *args: Any) -> None:
        if method == "stopTestRun":
            self.end()
        elif method == "addSubTest":
            self.report(args[1], "fail" if args[2] else "pass")
            if args[2]:
                self.report(args[0], "fail")
        elif type(args[0]).__name__ == "_FailedTest":
            self.send(Broken=str(args[1][1]).strip().splitlines()[-1][:600])
        else:
            self.report(args[0], STATUSES[method])

    def report(self, test: Any, status: str) -> None:
        whole = test.test_case if type(test).__name__ == "_SubTest" else test
        if type(whole).__name__ == "_ErrorHolder":  # such as "setUpClass (module.Class)"
            name, _, group = whole.id().rstrip(")").partition(" (")
        else:
            group, _, name = whole.id().rpartition(".")
        if group.partition(".")[0] == "__main__":
            group = os.path.splitext(sys.argv[0])[0] + group[len("__main__") :]
        case = test.id()[len(whole.id()) :].strip()
        self.send(Group=os.path.join(self.folder, group), Titles=[name[:300]], Case=case[:300], Status=status)


def patch(runner: ModuleType) -> None:
    make_result = runner.TextTestRunner._makeResult

    def _makeResult(self: Any) -> Any:
        result = make_result(self)
        if PIPE in os.environ and "PYTEST_CURRENT_TEST" not in os.environ:
            Run(result)
        return result

    runner.TextTestRunner._makeResult = _makeResult


class Finder:
    """Waits for unittest to be imported, so that other programs load nothing more."""

    def find_spec(self, name: str, path: Any = None, target: Any = None) -> None:
        # The unittest package imports its runner, and then its main.
        if name == "unittest.main":
            patch(__import__("unittest.runner", fromlist=["TextTestRunner"]))


def start() -> None:
    if PIPE in os.environ:
        sys.meta_path.insert(0, Finder())
    # Give way to the sitecustomize that Python would have loaded without this one.
    sys.path[:] = [entry for entry in sys.path if entry != os.path.dirname(__file__)]
    this = sys.modules.pop(__name__)
    try:
        __import__(__name__)
    except ImportError as error:
        if error.name != __name__:
            raise
    finally:
        sys.modules.setdefault(__name__, this)


start()
