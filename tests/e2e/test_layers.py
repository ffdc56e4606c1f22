"""The rules of docs/contributing.md about the code's shape, held against the compiled objects."""

import graphlib
import re
import subprocess
from collections import defaultdict

import pytest

# All that a rule may reach in the C library and in cJSON, however indirectly. None does I/O, but
# for the arena's last words when memory runs out.
PURE = re.compile(
    r"(__)?(str(n?(case)?cmp|n?len|r?chr|c?spn|str|pbrk|tol|toll|error)|stpcpy|mem\w+|v?snprintf|qsort"
    r"|to(lower|upper)|ctype_\w+|fnmatch|calloc|malloc|free)(_chk)?|__isoc\d+_strtoll?"
    r"|__(asan|ubsan|stack_chk)_\w+|_GLOBAL_OFFSET_TABLE_"
)
OUT_OF_MEMORY = "base/arena.c"


def nm(*arguments):
    output = subprocess.run(["nm", "-P", *arguments], capture_output=True, text=True, check=True)
    return [line.split()[:2] for line in output.stdout.splitlines()]


@pytest.fixture(scope="module")
def objects(repository, build_folder):
    folder = build_folder / "CMakeFiles/cudacheck_core.dir/src"
    names = [str(x.relative_to(repository / "src")) for x in repository.glob("src/*/*.c")]
    return {name: folder / f"{name}.o" for name in names}


def sources(repository, folder):
    return [*repository.glob(f"src/{folder}/*.c"), *repository.glob(f"include/*/{folder}/*.h")]


def test_no_folder_includes_from_a_later_one(repository):
    layout = (repository / "docs/contributing.md").read_text().partition("## Layout")[2]
    cells = re.findall(r"^\| (`.*?`) \|", layout.partition("\n## ")[0], re.MULTILINE)
    order = re.findall(r"`(\w+)`", "".join(cells))
    assert set(order) == {x.name for x in (repository / "src").iterdir() if x.is_dir()}

    backwards = [
        f"{file.relative_to(repository)} includes {folder}/"
        for file in sources(repository, "*")
        for folder in re.findall(r'#include "cudacheck/(\w+)/', file.read_text())
        if order.index(folder) > order.index(file.parent.name)
    ]
    assert backwards == []


def test_no_files_call_each_other_in_a_circle(objects):
    home = {
        symbol: name
        for name, path in objects.items()
        for symbol, kind in nm("--defined-only", path)
        if kind == "T"
    }
    calls = {
        name: {home[symbol] for symbol, _ in nm("--undefined-only", path) if symbol in home}
        for name, path in objects.items()
    }
    assert len(list(graphlib.TopologicalSorter(calls).static_order())) == len(objects)


def references_by_function(path):
    """What each function or table of an object refers to. The build gives each its own section."""
    output = subprocess.run(["readelf", "-rW", path], capture_output=True, text=True, check=True)
    references = defaultdict(set)
    for block in output.stdout.split("Relocation section '.rela")[1:]:
        section = block.partition("'")[0]
        if section.startswith((".text.", ".data.rel")):
            targets = re.findall(r"^[0-9a-f]+ +\w+ \w+ +\w+ (\S+)", block, re.MULTILINE)
            references[symbol_of(section)] |= set(map(symbol_of, targets))
    return references


def symbol_of(section):
    return re.sub(r"^\.(text|data(\.rel)?(\.ro)?(\.local)?)\.", "", section)


def test_rules_reach_nothing_that_reads_a_file_or_runs_a_process(objects):
    references = {name: references_by_function(path) for name, path in objects.items()}
    defined = {name: dict(nm("--defined-only", path)) for name, path in objects.items()}
    home = {x: name for name in objects for x, kind in defined[name].items() if kind.isupper()}

    pending = [(name, x) for name in objects if name.startswith("rules/") for x in references[name]]
    seen, outside = set(pending), {}
    while pending:
        name, function = pending.pop()
        for symbol in references[name][function]:
            place = (name if symbol in defined[name] else home.get(symbol), symbol)
            if not place[0] and not symbol.startswith(".") and name != OUT_OF_MEMORY:
                outside[symbol] = f"{function} in {name}"
            elif place[0] and place not in seen:
                seen.add(place)
                pending.append(place)
    assert "strcmp" in outside  # so the walk got as far as the C library
    assert {x: caller for x, caller in outside.items() if not PURE.fullmatch(x)} == {}


@pytest.fixture(scope="module")
def frameworks(repository):
    registry = (repository / "src/frameworks/registry.c").read_text()
    names = re.findall(r"^ +X\((\w+)\)", registry, re.MULTILINE)
    assert "torch" in names
    return names


@pytest.mark.parametrize("folder", ["rules", "analysis", "fix", "report"])
def test_general_code_names_no_framework(repository, frameworks, folder):
    name = re.compile("|".join([*frameworks, "triton", "xla"]), re.IGNORECASE)
    assert [x.name for x in sources(repository, folder) if name.search(x.read_text())] == []


def test_a_framework_declares_the_variables_that_it_reads(repository):
    common = (repository / "src/target/differences.c").read_text()
    text = "".join(x.read_text() for x in sources(repository, "frameworks"))
    declared = "".join(re.findall(r"\.variables =[^,]*,|#define \w+_VARIABLES? .*", text))
    read = set(re.findall(r'variables_(?:get|has)\([^,]*,\s*"(\w+)"', text))
    assert "KERAS_HOME" in read
    assert read - set(re.findall(r"\w+", common + declared)) <= {"HOME", "PATH"}
