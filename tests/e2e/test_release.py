"""The public interface of the first release. Later ones may add to it, and change nothing.

The expectations here and in released/ are frozen: a failure means that users' scripts would break,
so mend the program. In released/:

    shapes.json    the keys and types of each kind of JSON object
    values.json    words that scripts compare with, as the commands of `outputs` printed them
    messages.json  each name that explain gives, with a message that earns it
    reports/       what that release wrote in the worlds of MACHINES, but for the host's name
"""

import json
import shutil
from collections import defaultdict
from pathlib import Path

import pytest

from kit import HOME, Program, cudnn, live, tensorflow
from kit.forceable import forceable, forceable_tensorflow
from kit.system import PYTHON_NAME
from kit.world import World

RELEASED = Path(__file__).parent / "released"
SHAPES, VALUES, MESSAGES = (
    json.loads((RELEASED / f"{name}.json").read_text()) for name in ("shapes", "values", "messages")
)
CODES = """
    cudnn-mismatch runtime-mismatch library-missing library-broken symbol-missing family-mixed
    import-order driver-missing driver-stub driver-too-old driver-mismatch driver-compat driver-wsl
    driver-error gpu-hidden gpu-missing gpu-unsupported ptx-too-new package-overwritten
    package-damaged package-shadowed cpu-only-build companion-mismatch compiler-missing
    compiler-mismatch known-bad-release not-checked
"""
PYTHON = HOME / "venv/bin/python"


def healthy(world):
    venv = without_gpu(world)
    world.add_gpu()
    live.kernel_spec(world, "ml", PYTHON, CUDA_VISIBLE_DEVICES="0")
    return venv


def curable(world):
    """An old cuDNN on LD_LIBRARY_PATH hides the wheel's."""
    healthy(world)
    world.on_library_path(cudnn("9.1.0"))


def incurable(world):
    return healthy(world).install(cudnn("9.1.0.70"))


def without_gpu(world):
    return world.venv().install(forceable_tensorflow())


def untidy(world):
    """A library is missing, another is broken, and a toolkit is of no use."""
    healthy(world).uninstall("nvidia-cufft-cu12")
    world.write(world.toolkit("11.7") / "lib64/libcudnn.so.8", "cut short")


def with_warning(world):
    world.venv().install(tensorflow("2.18.0"))
    world.add_gpu()
    world.variables["CUDA_VISIBLE_DEVICES"] = ""


# Each stored report: how the world is furnished, and the arguments.
MACHINES = {
    "healthy": (healthy, ""),
    "findings": (curable, ""),
    "declared": (healthy, "--driver 535 --gpu H100"),
    "subject": (healthy, "--kernel ml"),
}


@pytest.fixture(scope="module")
def furnished(tmp_path_factory, system, compiler, validator):
    """One world of each kind, with the stored reports in its home. Tests must not change it."""
    worlds = {}

    def get(furnish):
        if furnish not in worlds:
            world = World(tmp_path_factory.mktemp("release") / "root", system, compiler, validator)
            furnish(world)
            world.write(HOME / "train", Program("train"))
            for report in RELEASED.glob("reports/*.json"):
                world.write(HOME / report.name, report.read_bytes())
            world.write(HOME / "cut.json", (RELEASED / "reports/healthy.json").read_text()[:500])
            worlds[furnish] = world
        return worlds[furnish]

    return get


def answer(world, arguments, **options):
    result = world.cudacheck(*arguments.split(), "--json", **options)
    assert result.stdout, result.stderr
    return json.loads(result.stdout)


# Commands, options and exit statuses


@pytest.mark.parametrize(
    ("furnish", "arguments", "status"),
    [
        (healthy, "", 0),
        (healthy, "check", 0),
        (healthy, "./train", 0),
        (healthy, "check ./train", 0),
        (curable, "", 1),
        (curable, "check --json", 1),
        (curable, "--format markdown", 1),
        (curable, "--format github", 1),
        (curable, "--ignore cudnn-mismatch", 0),
        (curable, "--ignore tensorflow", 0),
        (curable, "--ignore gpu-hidden,cudnn-mismatch:tensorflow", 0),
        (curable, "--ignore cudnn-mismatch:torch", 1),
        (with_warning, "", 0),
        (with_warning, "--strict", 1),
        (healthy, "--require-gpu", 0),
        (without_gpu, "", 0),
        (without_gpu, "--require-gpu", 1),
        (healthy, "--import tensorflow", 0),
        (healthy, "--import tensorflow,torch", 1),
        (healthy, "./absent", 2),
        (curable, "list", 0),
        (healthy, "list extra", 2),
        (curable, "why cudnn", 0),
        (healthy, "why libcudnn.so.9", 0),
        (healthy, "why libunasked.so.1", 1),
        (healthy, "why", 2),
        (healthy, "explain cudnn-mismatch", 0),
        (healthy, "explain gibberish", 1),
        (healthy, "explain", 2),
        (curable, "env", 0),
        (incurable, "env", 1),
        (healthy, "env --json", 2),
        (without_gpu, "verify", 0),
        (untidy, "verify", 1),
        (healthy, "verify --format github", 2),
        (healthy, "diff healthy.json subject.json", 0),
        (healthy, "diff healthy.json findings.json", 1),
        (healthy, "diff healthy.json cut.json", 2),
        (healthy, "diff", 2),
        (curable, "run -- cudacheck", 0),
        (curable, "run --strict cudacheck", 0),
        (incurable, "run -- python -c exit(7)", 7),
        (incurable, "run --strict -- python -c pass", 125),
        (healthy, "run", 125),
        (healthy, "run -- ./healthy.json", 126),
        (healthy, "run -- absent", 127),
    ],
)
def test_exit_status(furnished, furnish, arguments, status):
    result = furnished(furnish).run("cudacheck", *arguments.split())
    assert result.returncode == status, result.stdout + result.stderr
    assert "Sanitizer" not in result.stderr  # which exits with 1 too


@pytest.mark.parametrize(
    ("arguments", "shown"),
    [
        *((x, "--python") for x in ("-h", "--help")),
        ("--version", "cudacheck "),
        *((x, "libcublas") for x in ("-v", "--verbose")),
        *((x, '"schema"') for x in ("--json", "--format json", "--format=json")),
        ("--format text", "tensorflow"),
        ("--format markdown", "| "),
        ("--format github", "::error"),
        ("--color always", "\x1b["),
        *((f"--color {x}", "cudnn-mismatch") for x in ("auto", "never")),
        *((f"--probe {x}", "cudnn-mismatch") for x in ("auto", "quick", "all", "none")),
        *((f"--timeout {x}", "cudnn-mismatch") for x in ("30", "20.5", "86400")),
        *((f"--python {x}", "cudnn-mismatch") for x in (PYTHON, HOME / "venv")),
        *((str(x), "cudnn-mismatch") for x in (PYTHON, HOME / "venv")),
        *((f"--driver {x}", x) for x in ("535", "535.183.06")),
        *((f"--gpu {x}", "sm_86") for x in ("8.6", "sm_86", "A10", "A10 --gpu H100")),
        *((f"env --shell {x}", "unset LD_LIBRARY_PATH") for x in ("auto", "sh")),
        ("env --shell fish", "set -e"),
    ],
)
def test_option(furnished, arguments, shown):
    result = furnished(curable).cudacheck(*arguments.split())
    assert result.returncode in (0, 1), result.stderr
    assert shown in result.stdout
    assert ("\x1b[" in result.stdout) == (arguments == "--color always")


@pytest.mark.parametrize("option", ["-q", "--quiet"])
def test_quiet(furnished, option):
    result = furnished(healthy).cudacheck(option)
    assert (result.returncode, result.stdout) == (0, "")
    assert "cudnn-mismatch" in furnished(curable).cudacheck(option).stdout


def test_cudacheck_ignore(world):
    curable(world)
    for value, status in [("gpu-hidden,cudnn-mismatch", 0), ("tensorflow", 0), ("gpu-hidden", 1)]:
        world.variables["CUDACHECK_IGNORE"] = value
        assert world.cudacheck().returncode == status, value


# Codes and names


@pytest.mark.parametrize("code", CODES.split())
def test_code(furnished, code):
    # With a consumer after it, a word that is no code is refused.
    explained = answer(furnished(healthy), f"explain {code} --ignore {code},{code}:torch")
    assert [x["code"] for x in explained["codes"]] == [code]


def test_message_names(world):
    def names(text):
        return [x["name"] for x in answer(world, "explain -", stdin=None, input=text)["messages"]]

    assert {name: text for name, text in MESSAGES.items() if name not in names(text)} == {}


# JSON

SCALARS = {"null": type(None), "boolean": bool, "integer": int, "string": str}


def hold(value, types, place, seen):
    """`types` is as "a|b": scalars, names in SHAPES, a[] for an array and a{} for a mapping."""
    for name in types.split("|"):
        if type(value) is SCALARS.get(name):
            seen[place].add(value)
        elif isinstance(value, list) and name.endswith("[]"):
            for item in value:
                hold(item, name[:-2], place, seen)
        elif isinstance(value, dict) and name.endswith("{}"):
            for item in value.values():
                hold(item, f"{name[:-2]}|null", place, seen)
        elif isinstance(value, dict) and name in SHAPES:
            seen[place].add(name)
            for key, inner in SHAPES[name].items():
                assert key in value, f"{name}.{key} is gone"
                hold(value[key], inner, f"{name}.{key}", seen)
        else:
            continue
        return
    pytest.fail(f"{place} was {types}, and is now {value!r}")


def unverifiable(world):
    without_gpu(world).install(forceable(cudnn("9.1.0.70")))


def mispredicted(world):
    world.venv().install(forceable_tensorflow(skipping=["cufft"])).uninstall("nvidia-cufft-cu12")


def outputs(furnished):
    """The shape and the output of commands that between them fill every key."""
    for furnish, arguments in [*MACHINES.values(), (incurable, ""), (with_warning, "")]:
        yield "check", answer(furnished(furnish), arguments)
    world = furnished(curable)
    process = live.python(PYTHON, LD_LIBRARY_PATH="/opt/site/lib:/opt/more")
    yield "check", answer(world, "", program=live.beside(world, process, pid=True))
    yield "why", answer(world, "why cudnn")
    yield "why", answer(furnished(untidy), "why cufft --kernel ml")
    yield "list", answer(furnished(untidy), "list --kernel ml")
    yield "explain", answer(world, "explain cudnn-mismatch")
    log = [
        "Loaded runtime CuDNN library: 9.1.0 but source was compiled with: 9.3.0.",
        "libcudnn.so.9: cannot open shared object file",
        "undefined symbol: __nvJitLinkAddData_12_1, version libnvJitLink.so.12",
        "The NVIDIA driver on your system is too old (found version 11040).",
        "CUDA failure 222",
    ]
    yield "explain", answer(world, "explain -", stdin=None, input="\n".join(log))
    for furnish in (without_gpu, healthy, incurable, untidy, unverifiable, mispredicted):
        yield "verify", answer(furnished(furnish), "verify")
    for others in ("subject.json", "findings.json declared.json", "subject.json cut.json"):
        yield "diff", answer(world, f"diff healthy.json {others}")


def test_json_keys_types_and_values(furnished):
    seen = defaultdict(set)
    for shape, output in outputs(furnished):
        hold(output, shape, shape, seen)
    # A key that is always null or empty has kept its name, but not its meaning.
    keys = {f"{shape}.{key}" for shape in SHAPES for key in SHAPES[shape]}
    assert {key for key in keys if not seen[key] - {None}} == set()
    assert {(key, x) for key in VALUES for x in VALUES[key] if x not in seen[key]} == set()


# Reports that users have kept


def differences(comparison):
    assert (comparison["verdict"], comparison["bad_reports"]) == ("differ", [])
    _, other = comparison["groups"]
    return {(x["kind"], x["name"]): (x["reference"], x["value"]) for x in other["differences"]}


@pytest.mark.parametrize("name", MACHINES)
def test_a_stored_report_is_read_whole_and_agrees_with_itself(furnished, name):
    text = (RELEASED / f"reports/{name}.json").read_text()
    comparison = answer(furnished(healthy), f"diff {name}.json -", stdin=None, input=text)
    assert (comparison["verdict"], comparison["bad_reports"]) == ("agree", [])
    assert [x["host"] for x in comparison["groups"][0]["reports"]] == [name, name]

    report = json.loads(text)
    expected = {("driver", None), ("gpus", None), ("consumer", "tensorflow")}
    expected |= {("library", x["name"]) for x in report["consumers"][0]["loads"]}
    expected |= {("finding", x["code"]) for x in report["findings"] if x["severity"] != "note"}
    assert expected <= {(x["kind"], x["name"]) for x in comparison["reference"]}


def test_the_differences_between_stored_reports(furnished):
    found = differences(answer(furnished(healthy), "diff healthy.json findings.json"))
    assert found["library", "cudnn"] == ("9.3.0", "9.1.0")
    assert found.pop(("finding", "cudnn-mismatch")) == (None, "error")
    assert all(kind == "library" and name.startswith("cudnn") for kind, name in found)

    found = differences(answer(furnished(healthy), "diff healthy.json declared.json"))
    assert found["driver", None] == ("580.65.06 (CUDA 13.0)", "535 (CUDA 12.2)")
    assert [x.split()[-1] for x in found["gpus", None]] == ["(sm_80)", "(sm_90)"]
    assert ("library", "cudnn") not in found


@pytest.mark.parametrize("name", MACHINES)
def test_a_stored_report_against_todays(furnished, name):
    furnish, arguments = MACHINES[name]
    world = furnished(furnish)
    today = answer(world, arguments)
    today["driver"]["version"] = "999.1"
    # The stand-ins' paths hold the version of the Python that runs the tests.
    text = json.dumps(today).replace(PYTHON_NAME, "python3.11")
    found = differences(answer(world, f"diff {name}.json -", stdin=None, input=text))
    assert "999.1" in found.pop(("driver", None))[1]
    # Today's may tell of more, but not otherwise.
    assert {key: pair for key, pair in found.items() if pair[0] is not None} == {}


# The Python package

SIGNATURES = {
    "check": "imports=(), *, ignore=(), require_gpu=False, driver=None, gpus=(), probe='auto', "
    "verbose=False, timeout=120",
    "preflight": "imports=(), *, raise_on=None, ignore=(), require_gpu=False, timeout=20",
    "preload": "imports=(), *, ignore=(), timeout=120",
    "find_binary": "",
    "load_ipython_extension": "shell",
    "Finding": "code, severity, summary, consumers, symptom, fixes, ignored",
    "Fix": "summary, command, env, checked",
    "Obstacle": "code, summary, reason",
    "PreflightError": "report",
}

KEEPS_SIGNATURES = """
import inspect, cudacheck

def described(function):
    parameters = inspect.signature(function).parameters.values()
    return [(x.name, x.kind, x.default) for x in parameters]

def by_position(parameters):
    return [x for x in parameters if x[1] != inspect.Parameter.KEYWORD_ONLY]

for name, signature in {signatures!r}.items():
    old, new = described(eval(f"lambda {{signature}}: 0")), described(getattr(cudacheck, name))
    assert name in cudacheck.__all__, name
    assert all(x in new for x in old), (name, new)
    assert by_position(new)[: len(by_position(old))] == by_position(old), (name, new)
    assert all(x in old or x[2] is not inspect.Parameter.empty for x in new), (name, new)
"""

KEEPS_BEHAVIOUR = """
import types, warnings
from cudacheck import *

def has(value, kind, **attributes):
    assert isinstance(value, kind), value
    for name, expected in attributes.items():
        assert isinstance(getattr(value, name), expected), name

assert issubclass(PreflightError, CudacheckError) and issubclass(CudacheckError, RuntimeError)
assert issubclass(CudacheckWarning, UserWarning)
assert find_binary() == "/usr/bin/cudacheck"

report = check(["tensorflow"], driver="580", gpus=["A100"], probe="quick", verbose=True)
has(report, Report, findings=tuple, problems=tuple, data=dict)
assert (report.status, report.ok, bool(report)) == ("error", False, False)
assert "cudnn-mismatch" in str(report) and "cudnn-mismatch" in report._repr_html_()
[finding] = report.problems
has(finding, Finding, summary=str, symptom=str, fixes=tuple, ignored=bool)
assert finding[:2] == ("cudnn-mismatch", "error") and finding.consumers == ("tensorflow",)
has(finding.fixes[0], Fix, summary=str, command=str, env=dict, checked=bool)
assert check("tensorflow", ignore="cudnn-mismatch").ok

with warnings.catch_warnings(record=True) as caught:
    warnings.simplefilter("always")
    assert preflight() is None
    result = preload()
assert [x.category for x in caught] == [CudacheckWarning] * 2
has(result, PreloadResult, loaded=tuple, obstacles=tuple, report=Report)
has(result.obstacles[0], Obstacle, code=str, summary=str, reason=str)
assert (result.ok, bool(result)) == (False, False)

for level in ("error", "warning"):
    try:
        preflight(raise_on=level)
    except PreflightError as error:
        has(error, PreflightError, report=Report)
    else:
        raise AssertionError(level)

magics = []
shell = types.SimpleNamespace(register_magic_function=lambda f, kind: magics.append(f.__name__))
load_ipython_extension(shell)
assert "cudacheck" in magics
"""


def test_the_python_package(world, repository):
    venv = incurable(world)
    shutil.copytree(repository / "python/cudacheck", world.host(venv.site / "cudacheck"))
    for script in (KEEPS_SIGNATURES.format(signatures=SIGNATURES), KEEPS_BEHAVIOUR):
        result = world.python(script)
        assert result.returncode == 0, result.stderr
    module = world.run(PYTHON, "-B", "-m", "cudacheck", "--json")
    assert (module.returncode, json.loads(module.stdout)["status"]) == (1, "error")
