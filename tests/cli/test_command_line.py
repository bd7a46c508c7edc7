"""What every command has: help, a man page and completion."""

import functools
import json
import os
import re
import socket
import subprocess

import pytest

from lab.checkout import built
from lab.ports import LOOPBACK
from tests.probe.driver import plain_kubeconfig
from tests.terminal import terminal

pytestmark = pytest.mark.optimised

# They print no result: three run until they are stopped, and one prints a script.
WITHOUT_OUTPUT = {"agent", "controller", "run", "completion"}


def run(*command, **options):
    return subprocess.run(command, capture_output=True, text=True, timeout=120, **options)


def sublet(*arguments):
    return run(built("sublet"), *arguments)


@functools.cache
def help_of(*command):
    shown = sublet(*command, "--help")
    assert (shown.returncode, shown.stderr) == (0, "")
    return shown.stdout


def completions(*words):
    *choices, directive = sublet("__complete", *words).stdout.splitlines()
    return [choice.partition("\t")[0] for choice in choices], directive


@functools.cache
def leaves(*command):
    if "SUBCOMMAND" not in help_of(*command):
        return [command]
    return [leaf for name in completions(*command, "")[0] for leaf in leaves(*command, name)]


def test_every_command_has_an_example_that_uses_its_own_flags():
    assert {("plan",), ("numa", "show"), ("rollout", "abort")} <= set(leaves())
    for command in leaves():
        flags, _, examples = help_of(*command).partition("Example:")
        assert examples.strip(), command
        for example in examples.strip().splitlines():
            _, found, rest = example.partition(" ".join(["sublet", *command]))
            assert found, example
            for flag in re.findall(r" (--?[a-z][\w-]*)", re.split(r" -- | \| ", rest)[0]):
                assert re.search(rf"[ ,]{flag}\b", flags), example


def test_every_command_with_a_result_has_json():
    without = {" ".join(command) for command in leaves() if not re.search("-o,--output .*json", help_of(*command))}
    assert without == WITHOUT_OUTPUT


def test_misuse_has_its_own_status():
    misspelt = sublet("plna")
    assert (misspelt.returncode, misspelt.stderr) == (2, 'sublet: "plna" is not a command; did you mean "plan"?\n')
    assert sublet("frobnicate").stderr == 'sublet: "frobnicate" is not a command; see sublet --help\n'
    assert sublet("plan", "-f", "-", "-o", "xml").returncode == 2
    assert sublet("version", "plan").returncode == 2


@pytest.mark.parametrize("command", [(), ("run",), ("rollout",), ("rollout", "abort")])
def test_help_is_also_a_command(command):
    shown = sublet("help", *command)
    assert (shown.returncode, shown.stdout, shown.stderr) == (0, help_of(*command), "")


@pytest.mark.parametrize("words", [("help", "rnu"), ("rnu", "run"), ("rnu", "--help")])
def test_a_word_that_is_no_command_is_not_passed_over(words):
    shown = sublet(*words)
    assert (shown.returncode, shown.stdout) == (2, "") and shown.stderr.startswith('sublet: "rnu" is not a command')


def test_a_flag_of_run_that_takes_no_value_leaves_the_next_word_alone(tmp_path):
    shown = sublet("run", "--host-ipc", "--state-dir", tmp_path, "--class", "batch", "--memory", "lots", "true")
    assert shown.returncode == 125 and '"lots"' in shown.stderr


def test_version():
    version = json.loads(sublet("version", "-o", "json").stdout)["version"]
    assert re.fullmatch(r"\d+\.\d+\.\d+", version)
    assert sublet("version").stdout == sublet("--version").stdout == f"sublet {version}\n"


def test_every_command_has_a_man_page_that_names_each_flag(tmp_path):
    assert sublet("manual", tmp_path).returncode == 0
    for command in [(), *leaves()]:
        page = tmp_path / ("-".join(["sublet", *command]) + ".1")
        shown = run("groff", "-man", "-ww", "-Tascii", "-P-cbou", page)
        assert (shown.returncode, shown.stderr) == (0, "")
        assert set(completions(*command, "--")[0]) <= set(re.findall(r"--[\w-]+", shown.stdout))
        assert all(section in shown.stdout for section in ("SYNOPSIS", "EXAMPLES", "EXIT STATUS"))
        assert re.search(r"^DESCRIPTION\n +\w.{40}", shown.stdout, re.M), command
        assert not re.search(r"\b(examples|deploy|scripts|docs)/|`\w+`", shown.stdout.partition("OPTIONS\n")[0]), (
            command
        )
        assert "examples/" not in shown.stdout, command
    assert "can be killed" in (tmp_path / "sublet-run.1").read_text().partition(".SH OPTIONS")[0]


@pytest.mark.parametrize(
    ("words", "choices", "directive"),
    [
        (["ro"], ["rollout"], ":4"),
        (["rollout", "p"], ["pause", "promote"], ":4"),
        (["agent", "--st"], ["--state-dir", "--standalone"], ":4"),
        (["plan", "-o", ""], ["table", "json", "yaml"], ":4"),
        (["plan", "-f", ""], [], ":0"),
        (["completion", "z"], ["zsh"], ":4"),
        (["deschedule", "--otel"], [], ":4"),
        (["run", "--class", "batch", "--", ""], [], ":0"),
    ],
)
def test_completes(words, choices, directive):
    assert completions(*words) == (choices, directive)


def with_sublet_in(folder, *names):
    for name in names:
        (folder / name).symlink_to(built("sublet"))
    return {**os.environ, "PATH": f"{folder}:{os.environ['PATH']}", "HOME": str(folder)}


@pytest.mark.parametrize(
    ("shell", "script"),
    [
        (
            "bash",
            "source <(sublet completion bash); COMP_WORDS=(sublet plan --output = j); COMP_CWORD=4; _sublet; "
            "echo $COMPREPLY",
        ),
        ("fish", "sublet completion fish | source; complete -C 'sublet plan --output j'"),
        (
            "zsh",  # It completes only at a terminal.
            "zmodload zsh/zpty; zpty shell zsh -f; "
            "zpty -w shell 'autoload compinit; compinit -uD; source <(sublet completion zsh)'; "
            "zpty -w shell $'sublet plan --output j\\t\\C-aecho got:\\C-e.'; "
            "zpty -r shell seen $'*\\ngot:*.*'; echo ${${seen##*--output }%%[ .]*}",
        ),
    ],
)
def test_shells_complete(tmp_path, shell, script):
    assert run(shell, "-c", script, env=with_sublet_in(tmp_path, "sublet")).stdout == "json\n"


def test_long_work_shows_its_progress_on_a_terminal(tmp_path):
    with socket.create_server((LOOPBACK, 0)) as silent:
        kubeconfig = plain_kubeconfig(tmp_path, f"http://{LOOPBACK}:{silent.getsockname()[1]}")
        with terminal(tmp_path, [built("sublet"), "status", "--kubeconfig", kubeconfig]) as shown:
            shown.await_text("reading the nodes' reports... ")
            with silent.accept()[0] as connection:
                connection.sendall(b"HTTP/1.1 403 Forbidden\r\nContent-Length: 0\r\n\r\n")
                shown.await_text("no permission to list nodes", "ended with 1", without=["reading"])


def test_is_a_kubectl_plugin(tmp_path):
    environment = with_sublet_in(tmp_path, "kubectl-sublet", "kubectl_complete-sublet")
    assert "Usage: kubectl sublet status" in run("kubectl", "sublet", "status", "--help", env=environment).stdout
    completed = run("kubectl", "__complete", "sublet", "rollout", "ab", env=environment).stdout
    assert completed.startswith("abort\t")
