"""Reading the commands of a plan as a shell and an installer would."""

import re
import shlex

from packaging.requirements import Requirement

_TAKE_A_VALUE = re.compile(
    r"-[fpwC]|--(python|project|directory|group|optional|markers?|manifest-path|source|only-binary|index(-url|-strategy)?"
    r"|extra-index-url|default-index)"
)


def commands(report):
    """Each command of the plan, as its words."""
    steps = report["plan"]["steps"] if report["plan"] else []
    lines = [x for step in steps for x in re.split(r" &&\s", step["command"] or "") if x]
    return [shlex.split(line) for line in lines]


def _arguments(words, verbs):
    is_for_wheels = {"pip", "uv", "poetry", "--pypi"} & set(words)
    start = next((at for at, word in enumerate(words) if word in verbs), None)
    if not is_for_wheels or start is None or "source" in words:
        return []
    rest = words[start:]
    pairs = zip(rest, rest[1:])
    return [
        x for before, x in pairs if not x.startswith("-") and not _TAKE_A_VALUE.fullmatch(before)
    ]


def installs(report):
    """The requirements that the plan installs. `packaging` must accept each."""
    found = [x for words in commands(report) for x in _arguments(words, ("install", "add"))]
    for text in found:
        Requirement(text)
    return list(dict.fromkeys(found))


def removals(report):
    return [x for words in commands(report) for x in _arguments(words, ("uninstall",))]


def words(report):
    """All that the plan's steps say."""
    return "\n".join(step["summary"] for step in report["plan"]["steps"])


def confirm_requirements(report):
    """Holds every command of a report to `packaging`: the plan's, and each finding's own."""
    if report.get("plan"):
        installs(report)
    for finding in report.get("findings", []):
        installs({"plan": {"steps": finding["fixes"]}})
