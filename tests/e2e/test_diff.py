"""cudacheck diff. The launchers' habits are imitated here; tests/real has the real ones."""

import copy
import itertools
import json
import subprocess

import jsonschema
import pytest

from kit import SYSTEM_LIBRARIES, cudnn, tensorflow, torch
from kit.driver import H100
from kit.world import World


@pytest.fixture(scope="module")
def healthy(tmp_path_factory, system, compiler, validator):
    world = World(tmp_path_factory.mktemp("node") / "root", system, compiler, validator)
    world.venv().install(tensorflow("2.18.0"))
    world.add_gpu(gpus=(H100, H100))
    return json.loads(world.cudacheck("--json").stdout)


@pytest.fixture
def node(healthy):
    def report(host, driver=None):
        made = copy.deepcopy({**healthy, "host": host})
        if driver:
            made["driver"].update(version=driver, kernel_module=driver)
        return made

    return report


@pytest.fixture
def three(node):
    """Two that agree, and one with another driver."""
    return [node("n1"), node("n2", "535.54.03"), node("n3")]


@pytest.fixture
def run(cudacheck_program, tmp_path):
    def run_diff(data, *arguments):
        data = data.encode() if isinstance(data, str) else data
        command = [cudacheck_program, "diff", *(arguments or ["-"])]
        result = subprocess.run(command, input=data, capture_output=True, cwd=tmp_path, timeout=60)
        return result.returncode, result.stdout.decode(), result.stderr.decode()

    return run_diff


@pytest.fixture
def diff(run, repository):
    schema = json.loads((repository / "docs/diff.schema.json").read_text())
    validator = jsonschema.Draft202012Validator(schema)

    def compare(data, *files):
        status, output, errors = run(data, "--json", *(files or ["-"]))
        assert errors == ""
        result = json.loads(output)
        validator.validate(result)
        assert result["verdict"] == ["agree", "differ", "incomplete"][status]
        return result

    return compare


def printed(*reports, **options):
    options = {"indent": "\t", "ensure_ascii": False, **options}
    return "".join(json.dumps(report, **options) + "\n" for report in reports)


def launched(texts, label="{:2}: ", width=1024):
    """Each task's lines with its prefix, cut as srun cuts them, in turn with the others'."""
    tasks = [
        [
            f"{label.format(task)}{line[start : start + width]}\n"
            for line in text.splitlines()
            for start in range(0, len(line) + 1, width)
        ]
        for task, text in enumerate(texts)
    ]
    return "".join(itertools.chain(*itertools.zip_longest(*tasks, fillvalue="")))


def hostlists(result):
    return [group["hostlist"] for group in result["groups"]]


def differences(result):
    found = result["groups"][1]["differences"]
    return {(x["kind"], x["name"]): (x["value"], x["reference"]) for x in found}


def bad(result):
    return [(x["source"], x["problem"]) for x in result["bad_reports"]]


def assert_odd_one_found(result):
    assert (hostlists(result), bad(result)) == (["n[1,3]", "n2"], [])
    assert list(differences(result)) == [("driver", None)]


def test_all_that_is_compared(world, healthy, diff):
    venv = world.venv("/srv/elsewhere")
    venv.install(tensorflow("2.18.0"), torch("2.5.1").alone())
    world.on_library_path(cudnn("9.1.0"))
    world.add_gpu("570.86.15", "12.8")
    found = differences(diff(printed(healthy) + world.cudacheck("--json").stdout))
    assert found["driver", None] == ("570.86.15 (CUDA 12.8)", "580.65.06 (CUDA 13.0)")
    assert [value[:6] for value in found["gpus", None]] == ["1 × A1", "2 × H1"]  # noqa: RUF001
    assert found["consumer", "torch"][1] is None
    assert found["library", "cudnn"] == ("9.1.0", "9.3.0")
    assert found["finding", "cudnn-mismatch"] == ("error", None)
    assert ("consumer", "tensorflow") not in found
    assert ("library", "nvrtc") not in found


def test_paths_and_unused_copies_are_no_differences(world, healthy, diff):
    world.venv("/srv/elsewhere").install(tensorflow("2.18.0"))
    world.add_gpu(gpus=(H100, H100))
    world.in_ld_cache(cudnn("8.9.7"))
    assert diff(printed(healthy) + world.cudacheck("--json").stdout)["verdict"] == "agree"


def test_order_ignored_findings_unknown_keys_and_a_programs_folder_are_none_either(node, diff):
    first, second = node("n1"), node("n2")
    first["consumers"][0]["name"], second["consumers"][0]["name"] = "./train", "/opt/bin/train"
    second["consumers"][0]["loads"].reverse()
    second["findings"].append({"code": "gpu-hidden", "severity": "warning", "ignored": True})
    second.update(cudacheck="9.0.0", fabric={"links": [1, 2]})
    assert hostlists(diff(printed(first, second))) == ["n[1-2]"]


def test_the_text_shows_what_sets_a_host_apart(three, run):
    three[1]["host"] = "n2\x1b[2J"
    three[1]["findings"].append({"code": "from-the-future", "severity": "error"})
    status, text, _ = run(printed(*three))
    assert status == 1
    assert text.startswith("2 hosts: n[1,3]\n")
    assert text.endswith(
        "1 host: n2\\x1b[2J\n"
        "  driver           535.54.03 (CUDA 13.0) instead of 580.65.06 (CUDA 13.0)\n"
        "  from-the-future  error\n\n"
        "1 of 3 reports differs from the first group.\n"
    )


def test_quiet_speaks_only_of_differences(three, run):
    assert run(printed(three[0], three[2]), "-q", "-") == (0, "", "")
    assert run(printed(*three), "-q", "-") == run(printed(*three))


@pytest.mark.parametrize(
    ("hosts", "folded"),
    [
        ("node19 node02 node01 node03 node03", "node[01-03,19]"),
        ("n9 n10 n099 n100 n010", "n[9-10,010,099-100]"),
        ("r2n1 r10n1 r2n2 login n n1", "login,n,n1,r2n[1-2],r10n1"),
        ("a1.dc2.test a2.dc2.test 10.0.0.7 10.0.0.8", "10.0.0.[7-8],a[1-2].dc2.test"),
        ("a99999999999999999999 a1", "a1,a99999999999999999999"),
    ],
)
def test_hosts_are_folded(node, diff, hosts, folded):
    assert hostlists(diff(printed(*map(node, hosts.split())))) == [folded]


def test_one_host_on_two_days_is_told_apart_by_its_files(node, diff, tmp_path):
    (tmp_path / "monday").write_text(printed(node("n1")))
    (tmp_path / "friday").write_text(printed(node("n1", "535.54.03")))
    assert hostlists(diff("", "monday", "friday")) == ["n1 (monday)", "n1 (friday)"]


def test_a_pipe_can_be_named_as_a_file(three, diff, tmp_path):
    (tmp_path / "first.json").write_text(printed(three[0]))
    assert_odd_one_found(diff(printed(*three[1:]), "first.json", "/dev/stdin"))


SPELLINGS = {
    "one line each": lambda reports: printed(*reports, indent=None),
    "all on one line": lambda reports: printed(*reports, indent=None).replace("\n", ""),
    "sorted, not indented": lambda reports: printed(*reports, indent=0, sort_keys=True),
    "array": lambda reports: printed(reports),
    "crlf": lambda reports: printed(*reports).replace("\n", "\r\n"),
    "bom each": lambda reports: b"".join(printed(x).encode("utf-8-sig") for x in reports),
    "utf-16 each": lambda reports: b"".join(printed(x).encode("utf-16") for x in reports),
    "utf-16be": lambda reports: printed(*reports).encode("utf-16-be"),
    "verify": lambda reports: printed(*({"schema": 1, "report": x} for x in reports)),
    "pdsh": lambda reports: launched(map(printed, reports[:1]), "n1: ") + printed(*reports[1:]),
}


@pytest.mark.parametrize("spelling", SPELLINGS)
def test_every_spelling_gives_the_same_result(three, diff, spelling):
    assert_odd_one_found(diff(SPELLINGS[spelling](three)))


def test_utf16_without_a_module_for_it(world, three):
    world.remove(SYSTEM_LIBRARIES / "gconv")
    result = world.cudacheck("diff", world.write("/reports", printed(*three).encode("utf-16")))
    assert (result.returncode, "iconv has no module" in result.stderr) == (2, True)


def test_utf16_keeps_every_character_across_blocks(node, diff):
    for host in ("é" + "\U0001f600" * 20000, "é€" + "\U0001f600" * 20000):
        assert hostlists(diff(printed(node(host), node(host)).encode("utf-16"))) == [host]


@pytest.mark.parametrize("width", [1, 7, 1024])
@pytest.mark.parametrize("label", ["{:2}: ", "P0 {:2}: "])
def test_lines_that_srun_cut_and_interleaved_are_mended(three, diff, label, width):
    value = ' 7: "{\\ srun: é }' * 100
    for report in three:
        report["consumers"][0]["version"] = value
    result = diff(
        launched([printed(*three[:1], indent=None), *map(printed, three[1:])], label, width)
    )
    assert_odd_one_found(result)
    assert any(trait["value"].startswith(value) for trait in result["reference"])


def test_the_launchers_messages_are_passed_over(three, diff):
    lines = launched(map(printed, three)).splitlines()
    lines[40:40] = [
        "srun: error: n2: task 1: Exited with exit code 1",
        " 1: slurmstepd: error: couldn't chdir to `/x': going to /tmp instead",
        ' 2: [2025-01-01T00:00:00] says "hello {',
        "pdsh@login1: n2: ssh exited with exit code 1",
        "slurmstepd-n2: error: something",
        "Warning: Permanently added 'n1' (ED25519) to the list of known hosts.",
        "Welcome to {cluster}",
    ]
    assert_odd_one_found(diff("\n".join([" 0: Loading cuda/12.4", *lines, " 0: bye"])))


def test_pdsh_names_hosts_as_the_user_did(node, diff):
    texts = [printed(node("container"))] * 3
    assert hostlists(diff(launched(texts, "gpu0{}: "))) == ["gpu[00-02]"]


DAMAGE = {
    "cut short": lambda text: text[: text.index("libcud") + 3],
    "not valid JSON": lambda text: text.replace('"580.65.06"', "580.x"),
    "not a report": lambda _: '{"name": "cudacheck"}\n',
    "schema 2": lambda text: text.replace('"schema": 1', '"schema": 2'),
    '"loads" is missing': lambda text: text.replace('"loads"', '"needs"'),
    '"version" is missing or has the wrong type': lambda text: text.replace('"2.18.0"', "2.18"),
    "not the report of a check": lambda _: '{"schema": 1, "libraries": []}\n',
    "nested more than 64": lambda _: '{"a":' + "[" * 100000,
    "larger than 4 MiB": lambda _: '{"a":"' + "x" * (5 << 20) + '"}\n',
}


@pytest.mark.parametrize("problem", DAMAGE)
def test_a_bad_report_is_named_and_the_others_are_compared(three, node, diff, problem):
    texts = [printed(three[0]), DAMAGE[problem](printed(node("n4"))), *map(printed, three[1:])]
    second = texts[0].count("\n") + 1
    for data, source in [
        (launched(texts), "task 1"),
        ("".join(texts), f"standard input, line {second}"),
    ]:
        result = diff(data)
        assert hostlists(result) == ["n[1,3]", "n2"]
        ((named, reason),) = bad(result)
        assert named == source
        assert problem in reason


def test_tasks_without_a_report_are_named(node, diff):
    texts = [printed(node("n1")), "", "", "execve(): cudacheck: No such file", printed(node("n5"))]
    assert sorted(bad(diff(launched(texts)))) == [
        ("task 3", "no report, but: execve(): cudacheck: No such file"),
        ("task [1-2]", "no output"),
    ]


def test_a_line_of_a_job_log_is_no_node_among_tasks(node, diff):
    log = launched([printed(node("n1")), printed(node("n2"))])
    assert bad(diff(f"GPU0: Tesla T4\n{log}")) == []


def test_files_that_cannot_be_read_are_named(three, diff, tmp_path):
    (tmp_path / "empty").write_text("")
    (tmp_path / "binary").write_bytes(bytes(1000))
    result = diff(printed(*three), "absent", ".", "empty", "binary", "-")
    assert hostlists(result) == ["n[1,3]", "n2"]
    assert [source for source, _ in bad(result)] == ["absent", ".", "empty", "binary"]


def test_reports_mixed_without_labels_point_to_the_option(three, run):
    status, output, errors = run(launched(map(printed, three), label=""))
    assert status == 2
    assert "srun --label" in output + errors


def test_one_report_is_too_few(node, run):
    assert run(printed(node("n1"))) == (2, "", "cudacheck: diff needs two reports, but got one\n")


@pytest.mark.parametrize("before", ["Welcome! ", "\x1b[0m", "\x1b]0;n2\x07", 'a {b} {"c": 1} '])
@pytest.mark.parametrize("options", [{}, {"indent": None}, {"sort_keys": True}], ids=str)
def test_a_report_after_a_banner_or_colour_code_on_its_line(three, diff, before, options):
    texts = [printed(report, **options) for report in three]
    assert_odd_one_found(diff(f"{texts[0]}{before}{texts[1]}{texts[2]}"))


def test_a_report_in_colour(three, diff):
    lines = printed(*three).splitlines()
    assert_odd_one_found(diff("".join(f"\x1b[1;39m{line}\x1b[0m\n" for line in lines)))


@pytest.mark.parametrize(
    "message", ['INFO [{"a": 1}, {"b": 2}]', "f() {", 'x = {\n "a": 1\n}', "f() {\n  echo hi\n}"]
)
def test_braces_in_a_message_are_no_report(three, diff, message):
    assert_odd_one_found(diff("".join(f"{printed(report)}{message}\n" for report in three)))


@pytest.mark.parametrize("kept", [slice(0, 200), slice(1, None)], ids=["end", "start"])
def test_a_damaged_report_after_a_banner_is_not_passed_over(three, diff, kept):
    damaged = (
        printed(three[1], indent=None)[kept].replace("{", "(").replace("(", "{", not kept.start)
    )
    result = diff(f"{printed(three[0], three[2])}Welcome! {damaged}")
    assert result["verdict"] == "incomplete"


@pytest.mark.parametrize(
    "line", ["no report " * 100, "[" * 20, 'log {"a": 1} ' * 20], ids=["text", "brackets", "json"]
)
def test_endless_noise_is_refused(cudacheck_program, line):
    command = ["sh", "-c", 'yes "$1" | "$0" diff -', cudacheck_program, line]
    result = subprocess.run(command, capture_output=True, text=True, timeout=60)
    assert result.returncode == 2
    assert "more than 16 MiB of it is no report" in result.stderr


def test_a_thousand_nodes(node, run):
    usual, odd = (printed(node("HOST", driver), indent=None) for driver in (None, "535.54.03"))
    texts = [(odd if n == 18 else usual).replace("HOST", f"n{n:04}") for n in range(1, 1001)]
    _, text, _ = run(launched(texts, "{:3}: "))
    assert "999 hosts: n[0001-0017,0019-1000]\n" in text
    assert "1 host: n0018\n" in text
