"""A regression as one JUnit file and one HTML page."""

from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path
from xml.etree import ElementTree

from jinja2 import Template

from perceptrix_verif.regression.suite import Case, SuiteRun
from perceptrix_verif.waves.recording import replay_command


def junit(cases: Sequence[Case]) -> bytes:
    failures = sum(case.failure is not None for case in cases)
    suite = ElementTree.Element("testsuite", name="regress", tests=str(len(cases)), failures=str(failures))
    for case in cases:
        file, _, name = case.test.partition("::")
        element = ElementTree.SubElement(
            suite, "testcase", classname=file, name=f"{name} (seed {case.seed})", time=f"{case.seconds:.3f}"
        )
        if case.failure is not None:
            ElementTree.SubElement(element, "failure").text = case.failure
    return ElementTree.tostring(suite, "utf-8", xml_declaration=True)


def page(runs: Sequence[SuiteRun], simulator: str) -> str:
    cases = [case for run in runs for case in run.cases]
    files = defaultdict(list)
    for case in cases:
        files[case.test.partition("::")[0]].append(case)
    features: dict[str, dict[str, bool]] = defaultdict(dict)
    for entry in (entry for run in runs for entry in run.journal if entry["kind"] == "cover"):
        bins = features[entry["feature"]]
        bins |= {name: hit and bins.get(name, True) for name, hit in entry["bins"].items()}

    template = Template(Path(__file__).with_name("summary.html.j2").read_text("utf-8"), autoescape=True)
    return template.render(
        cases=cases,
        failures=[case for run in runs for case in run.failures],
        files=sorted(files.items()),
        features=sorted(features.items()),
        seeds=sorted({case.seed for case in cases}),
        simulator=simulator,
        replay=replay_command,
    )
