"""The questions of driver.c, answered by the `packaging` library and by importlib."""

import json
import re
import subprocess
from importlib import metadata

from packaging.markers import InvalidMarker, Marker
from packaging.requirements import InvalidRequirement, Requirement
from packaging.specifiers import InvalidSpecifier, Specifier, SpecifierSet
from packaging.utils import canonicalize_name
from packaging.version import InvalidVersion, Version

_INVALID = (InvalidMarker, InvalidRequirement, InvalidSpecifier, InvalidVersion)


def compare(left, right):
    return (Version(left) > Version(right)) - (Version(left) < Version(right))


def allows(specifier, version):
    return Specifier(specifier).contains(version, prereleases=True)


def marker(text, extra, variables):
    return Marker(text).evaluate({**dict(x.split("=", 1) for x in variables), "extra": extra})


def requirement(text):
    parsed = Requirement(text)
    extras = {canonicalize_name(extra) for extra in parsed.extras}
    name = canonicalize_name(parsed.name)
    return [name, extras, parsed.specifier, parsed.url, bool(parsed.marker)]


def installed(site, name, python):
    distribution, *_ = metadata.distributions(name=name, path=[site])
    short = python.rpartition(".")[0]
    versions = {"python_version": short, "python_full_version": python}
    environment = {**versions, "implementation_version": python, "extra": ""}
    names = [
        canonicalize_name(x.name)
        for x in map(Requirement, distribution.requires or [])
        if not x.marker or x.marker.evaluate(environment)
    ]
    files = [x for x in distribution.files or [] if re.search(r"\.so(\.[0-9.]*)?$", x.name)]
    return [names, {str(x): -1 if x.size is None else x.size for x in files}]


def _expected(kind, *arguments):
    try:
        return globals()[kind](*arguments)
    except _INVALID:
        return None


def _comparable(kind, answer):
    if kind != "requirement" or answer is None:
        return answer
    name, extras, specifiers, *rest = answer
    return [name, set(extras), SpecifierSet(specifiers), *rest]


def assert_agreement(driver, questions):
    """Returns the answers, so that a test can see that they were of every kind."""
    lines = "".join(f"{json.dumps(question)}\n" for question in questions)
    output = subprocess.run([driver], input=lines, capture_output=True, text=True, check=True)
    answers = [json.loads(line) for line in output.stdout.splitlines()]
    assert len(answers) == len(questions) > 0
    wrong = [
        (question, answer)
        for question, answer in zip(questions, answers)
        if _comparable(question[0], answer) != _expected(*question)
    ]
    assert not wrong, wrong[:10]
    return answers


def questions_about(site, python):
    """Each package that is installed in `site`, and each line of its METADATA."""
    distributions = list(metadata.distributions(path=[str(site)]))
    names = sorted({canonicalize_name(x.metadata["Name"]) for x in distributions})
    lines = [line for distribution in distributions for line in distribution.requires or []]
    return [
        *(("installed", str(site), name, python) for name in names),
        *(("requirement", line) for line in lines),
    ]
