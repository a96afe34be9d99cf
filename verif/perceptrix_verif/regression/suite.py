"""One run of pytest in a process of its own, and what it found."""

import os
import subprocess
import sys
import tempfile
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from xml.etree import ElementTree

from perceptrix_verif import journal

PASSED, FAILED = 0, 1  # pytest's exit statuses


@dataclass(frozen=True)
class Case:
    test: str
    seed: int
    seconds: float
    failure: str | None


@dataclass(frozen=True)
class SuiteRun:
    status: int
    log: str
    cases: list[Case]
    journal: list[dict]

    @property
    def failures(self) -> list[Case]:
        return [case for case in self.cases if case.failure is not None]

    def simulated_files(self) -> dict[str, set[str]]:
        """The benches, which are the tests that simulated something, with the names of their VHDL files."""
        benches: dict[str, set[str]] = {}
        for entry in self.journal:
            if entry["kind"] == "simulation":
                benches.setdefault(entry["test"], set()).update(entry["files"])
        return benches


@dataclass(frozen=True)
class Suite:
    """The tests under `root`. On a cluster, each worker needs the checkout at that same path."""

    root: Path
    environment: Mapping[str, str] = field(default_factory=dict)

    def run(self, arguments: Sequence[str], seed: int = 0, cpu_seconds: int | None = None) -> SuiteRun:
        """`cpu_seconds` limits each process. Unlike a limit on wall time, a busy machine cannot trip it."""
        with tempfile.TemporaryDirectory(prefix="perceptrix-") as scratch:
            report, notes = Path(scratch, "junit.xml"), Path(scratch, "journal")
            command = [sys.executable, "-m", "pytest", "-q", "--tb=short", "-p", "no:cacheprovider"]
            command += [f"--junitxml={report}", "-o", "junit_family=xunit1", f"--basetemp={scratch}/tmp"]
            if cpu_seconds is not None:
                command = ["sh", "-c", f'ulimit -t {cpu_seconds} && exec "$@"', "sh", *command]
            settings = {**self.environment, "PERCEPTRIX_SEED": str(seed), journal.VARIABLE: str(notes)}
            done = subprocess.run(
                [*command, *arguments],
                cwd=self.root,
                env=os.environ | settings,
                stdout=subprocess.PIPE,
                stderr=subprocess.STDOUT,
                text=True,
                errors="replace",
            )
            elements = ElementTree.parse(report).iter("testcase") if report.exists() else ()
            cases = [_case(element, seed) for element in elements]
            return SuiteRun(done.returncode, done.stdout, cases, journal.read(notes))


def _case(element: ElementTree.Element, seed: int) -> Case:
    file = element.get("file", "")
    classes = element.get("classname", "").split(".")[file.count("/") + 1 :]
    # A skipped test has shown nothing, so it counts against the run.
    faults = [part for part in element if part.tag in ("failure", "error", "skipped")]
    failure = "\n".join(part.text or part.get("message", "") for part in faults) if faults else None
    test = "::".join([file, *classes, element.get("name", "")])
    return Case(test, seed, float(element.get("time", 0)), failure)
