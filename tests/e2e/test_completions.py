"""The generated man page, and the completions in the real shells."""

import os
import pty
import re
import select
import shlex
import subprocess

import pytest


def output_of(command, **options):
    result = subprocess.run(command, capture_output=True, text=True, timeout=60, **options)
    assert (result.returncode, result.stderr) == (0, "")
    return result.stdout


def generate(repository, program, folder):
    script = repository / "packaging/generate.cmake"
    output_of(["cmake", f"-DPROGRAM={program}", f"-DOUTPUT={folder}", "-P", script])


class InteractiveShell:
    """A shell on a terminal. Tab runs its real completion; Ctrl-T prints what that offered."""

    def __init__(self, command, start_up, folder, variables):
        self.terminal, theirs = pty.openpty()
        streams = {"stdin": theirs, "stdout": theirs, "stderr": theirs}
        self.process = subprocess.Popen(
            ["setsid", "--ctty", *command], cwd=folder, env=variables, **streams
        )
        os.close(theirs)
        (folder / ".start-up").write_text(start_up)
        self.type("source ./.start-up; printf '<%s>' ready\n", until=r"<ready>")

    def type(self, keys, until):
        os.write(self.terminal, keys.encode())
        screen = ""
        while not re.search(until, screen):
            assert select.select([self.terminal], [], [], 60)[0], screen
            screen += os.read(self.terminal, 65536).decode(errors="replace")
        return screen

    def offers(self, line):
        screen = self.type(f"{line}\t\x14", until=r"<offered>.*</offered>")
        print(screen)  # shown if the test fails
        return set(re.search(r"<offered>(.*)</offered>", screen)[1].split())

    def close(self):
        self.process.kill()
        self.process.wait()
        os.close(self.terminal)


BASH_START_UP = r"""
source ./cudacheck.bash
recording() { _cudacheck "$@"; offered="${COMPREPLY[*]}"; COMPREPLY=(); }
complete -F recording cudacheck
report() { printf '<%s>%s</%s>' offered "$offered" offered; offered= READLINE_LINE=; }
bind -x '"\C-t": report'
"""

ZSH_START_UP = r"""
cp cudacheck.zsh _cudacheck
fpath=($PWD ${(M)fpath:#*/(Completion|Base|Unix|Zsh|functions)})
autoload -U compinit && compinit -u -D
compadd() {
    if (( ${@[(I)-[ODA]]} )); then builtin compadd "$@"; return; fi
    local -a matches
    builtin compadd -O matches "$@"
    offered+=($matches)
    builtin compadd "$@"
}
report() { printf '<%s>%s</%s>' offered "$offered" offered; offered=(); BUFFER=; }
unsetopt auto_list auto_menu
zle -N report
bindkey -e
bindkey '^T' report
"""


class Fish:
    def __init__(self, folder, variables):
        self.options = {"cwd": folder, "env": variables}

    def offers(self, line):
        script = f"source cudacheck.fish; complete -C {shlex.quote(line)}"
        rows = output_of(["fish", "--no-config", "-c", script], **self.options).splitlines()
        return {row.split("\t")[0] for row in rows}

    def close(self):
        pass


@pytest.fixture(scope="module")
def generated(tmp_path_factory, repository, cudacheck_program):
    folder = tmp_path_factory.mktemp("generated")
    generate(repository, cudacheck_program, folder)
    (folder / "sample.so").touch()
    (folder / "jupyter/kernels/sample-kernel").mkdir(parents=True)
    (folder / "jupyter/kernels/sample-kernel/kernel.json").touch()
    return folder


@pytest.fixture(scope="module")
def names(cudacheck_program):
    """The commands and the long options in the help."""
    text = output_of([cudacheck_program, "--help"])
    commands = set(re.findall(r"^  ([a-z]+) ", text, re.MULTILINE))
    options = set(re.findall(r"^  (?:-\w, )?(--[a-z-]+)", text, re.MULTILINE))
    assert {"check", "verify"} <= commands
    assert {"--python", "--quiet", "--version"} <= options
    return commands, options


@pytest.fixture(params=["bash", "zsh", "fish"])
def offers(request, generated):
    """What the shell offers after `cudacheck TEXT`, without what precedes a = or a comma."""
    variables = {
        "PATH": os.environ["PATH"],
        "HOME": str(generated),
        "TERM": "dumb",
        "JUPYTER_PATH": str(generated / "jupyter"),
    }
    if request.param == "bash":
        shell = InteractiveShell(["bash", "--norc", "-i"], BASH_START_UP, generated, variables)
    elif request.param == "zsh":
        shell = InteractiveShell(["zsh", "-f", "-i"], ZSH_START_UP, generated, variables)
    else:
        shell = Fish(generated, variables)
    yield lambda text: {re.sub(r".*[=,/]", "", word) for word in shell.offers(f"cudacheck {text}")}
    shell.close()


def test_shell_completes_every_command_option_and_kind_of_value(offers, names):
    commands, options = names
    assert offers("") == commands
    assert offers("--probe none ") == commands
    assert offers("list --") == options
    assert offers("--color a") == {"auto", "always"}
    assert offers("--format j") == {"json"}
    assert offers("--color=n") == {"never"}
    assert offers("--timeout ") == set()
    assert offers("--python sam") == {"sample.so"}
    assert offers("./sam") == offers("check sam") == {"sample.so"}
    assert offers("--kernel sam") == {"sample-kernel"}
    assert str(os.getpid()) in offers(f"--pid {str(os.getpid())[:-1]}")
    assert offers("--import jax,tor") == {"torch"}
    assert offers("--ignore cudnn-m") == offers("explain -v cudnn-m") == {"cudnn-mismatch"}
    assert offers("why cudn") == {"cudnn"}
    assert "cmake" in offers("run --strict cmak")
    assert "--require-gpu" in offers("run --requ")
    assert "--require-gpu" not in offers("run true --requ")


def test_man_page_has_every_command_option_and_code(generated, names, repository):
    page = (generated / "cudacheck.1").read_text().replace("\\-", "-")
    entries = re.findall(r"^\.TP\n(?:\\fB-\w\\fR, )?\\fB(.*?)\\fR", page, re.MULTILINE)
    assert set(entries) == set.union(*names)
    codes = re.findall(r"^## (.*)", (repository / "docs/codes.md").read_text(), re.MULTILINE)
    assert "cudnn-mismatch" in codes
    assert [code for code in codes if not re.search(f"^{code}[,.]$", page, re.MULTILINE)] == []


def test_help_with_awkward_characters_and_a_long_usage(repository, tmp_path):
    program = tmp_path / "program"
    program.write_text(
        "#!/bin/sh\ncat <<'END'\nUsage\n\nCommands:\n  go [FILE]   a; b's [c\n\nOptions:\n"
        "  --full X one space\n"
        "  --form aaaaaaaaaa|bbbbbbbbbb|cccccccccc\n          the form: $x\nEND\n"
    )
    program.chmod(0o755)
    generate(repository, program, tmp_path)
    for shell in ("bash", "zsh", "fish"):
        output_of([shell, "-n", tmp_path / f"cudacheck.{shell}"])
    page = (tmp_path / "cudacheck.1").read_text()
    assert "\\fI[FILE]\\fR\n\\&a; b\\(aqs [c\n" in page
    assert "\\fIX\\fR\n\\&one space\n" in page
    assert "|cccccccccc\\fR\n\\&the form: $x\n" in page
