"""packages/ agrees with the `packaging` library on seeded input, valid and slightly damaged."""

import os
import platform
import random
import sysconfig
from collections import Counter

import pytest

from oracle import assert_agreement, questions_about

COUNT = int(os.environ.get("CUDACHECK_ORACLE_CASES", "5000"))
OPERATORS = ["==", "!=", "<", "<=", ">", ">=", "~=", "==="]
VERSION_VARIABLES = ["python_version", "python_full_version", "implementation_version"]
WORDS = {
    "os_name": ["posix", "nt"],
    "sys_platform": ["linux", "darwin", "linux2"],
    "platform_machine": ["x86_64", "aarch64", "arm64"],
    "platform_system": ["Linux", "Windows"],
    "platform_python_implementation": ["CPython", "PyPy"],
    "implementation_name": ["cpython", "pypy"],
}
OLD_SPELLINGS = ["os.name", "sys.platform", "platform.machine", "python_implementation"]
EXTRAS = ["and-cuda", "And_Cuda", "cuda12", "a.b"]


class Generator(random.Random):
    """Numbers are few and small, so that two versions often differ in one detail alone."""

    def maybe(self, text, chance=0.3):
        return text if self.random() < chance else ""

    def blank(self):
        return self.choice(["", "", " ", "\t", "  "])

    def number(self):
        return self.choice(["0", "0", "1", "1", "1", "2", "01", "10"])

    def label(self, *names):
        separators = ["", "", ".", "-", "_"]
        number = self.maybe(self.choice(separators) + self.number(), 0.8)
        return self.maybe(self.choice(separators) + self.choice(names) + number)

    def release(self):
        return ".".join(["1", *(self.number() for _ in range(self.choice([0, 1, 1, 1, 2])))])

    def version(self):
        segments = self.choices(["cu124", "cpu", "1", "02", "A"], k=self.randint(1, 2))
        return "".join(
            [
                self.maybe("v", 0.05) + self.maybe("1!", 0.03) + self.release(),
                self.label("a", "alpha", "b", "Beta", "c", "rc", "RC", "pre", "preview"),
                self.label("post", "rev", "r") or self.maybe("-1", 0.05),
                self.label("dev"),
                self.maybe("+" + self.choice(".-_").join(segments), 0.15),
            ]
        )

    def specifier(self, operators=OPERATORS):
        version = self.maybe(f"{self.release()}.*", 0.15) or self.version()
        return self.choice(operators) + self.blank() + version

    def comparison(self):
        variable = self.choice([*VERSION_VARIABLES, *WORDS, *OLD_SPELLINGS, "extra", "extra"])
        if variable in VERSION_VARIABLES:
            operators = [*OPERATORS[:-2], " in ", " not in "]
            value = self.choice(["3", "3.9", "3.10", "3.10.2", "3.12.0rc1", "3.9 3.10"])
        else:
            operators = ["==", "==", "!=", "<", ">=", " in ", " not  in "]
            value = self.choice(EXTRAS if variable == "extra" else WORDS.get(variable, ["linux"]))
        quote = self.choice("'\"")
        sides = [variable, quote + value + quote]
        if self.random() < 0.2:
            sides.reverse()
        return (self.blank() + self.choice(operators) + self.blank()).join(sides)

    def marker(self, depth=0):
        text = (
            self.comparison() if depth > 2 or self.random() < 0.8 else f"({self.marker(depth + 1)})"
        )
        if depth < 4 and self.random() < 0.45:
            text += self.choice([" and ", " or "]) + self.marker(depth + 1)
        return text

    def variables(self):
        full = self.choice(["3.9.0", "3.10.2", "3.12.0rc1", "3.12.1"])
        values = {name: self.choice(words) for name, words in WORDS.items()}
        values.update(zip(VERSION_VARIABLES, [full.rpartition(".")[0], full, full]))
        return [f"{name}={value}" for name, value in values.items()]

    def requirement(self):
        name = self.choice(["torch", "Nvidia_cuDNN-cu12", "a", "zope.._interface", "4d"])
        extras = self.maybe(f"[{', '.join(self.sample(EXTRAS, self.randint(0, 2)))}]")
        clauses = [self.specifier(OPERATORS[:-1]) for _ in range(self.randint(0, 2))]
        versions = f"{self.blank()},{self.blank()}".join(clauses)
        versions = self.choice([versions, versions, f"({versions})", "@ file:///a;b.whl "])
        marker = self.maybe(f";{self.blank()}{self.marker()}", 0.5)
        return self.blank().join(["", name, extras, versions, marker])

    def damaged(self, text):
        """Now and then with one character taken out, put in or exchanged."""
        at = self.randrange(len(text))
        other = self.maybe(self.choice(" .,;-+!*()[]0a"), 0.7)
        return self.maybe(text[:at] + other + text[at + self.randint(0, 1) :], 0.2) or text


@pytest.fixture
def driver(build_folder):
    return build_folder / "tests/packages_driver"


@pytest.fixture
def ask(driver):
    def ask(make_question):
        generator = Generator(1)
        questions = [make_question(generator) for _ in range(COUNT)]
        answers = assert_agreement(driver, questions)
        return Counter("parsed" if isinstance(x, list) else x for x in answers)

    return ask


def test_versions_are_read_and_ordered(ask):
    answers = ask(lambda g: ("compare", g.damaged(g.version()), g.version()))
    assert set(answers) == {-1, 0, 1, None}


def test_specifiers_allow_the_same_versions(ask):
    answers = ask(lambda g: ("allows", g.damaged(g.specifier()), g.version()))
    assert min(answers[x] for x in (True, False, None)) > COUNT / 20


def test_markers_have_the_same_value(ask):
    answers = ask(
        lambda g: ("marker", g.damaged(g.marker()), g.choice(["", *EXTRAS]), g.variables())
    )
    assert min(answers[x] for x in (True, False, None)) > COUNT / 20


def test_requirements_have_the_same_parts(ask):
    answers = ask(lambda g: ("requirement", g.damaged(g.requirement())))
    assert min(answers[x] for x in ("parsed", None)) > COUNT / 20


def test_the_records_of_this_environment(driver):
    questions = questions_about(sysconfig.get_path("platlib"), platform.python_version())
    assert None not in assert_agreement(driver, questions)
