"""The manual's links, policies, transcripts and code. Its other commands are run in tests/api."""

import json
import os
import re
import subprocess

import pytest
import yaml

from lab.checkout import CHECKOUT, built
from lab.objects.api import qos_policy
from tests.cases.planning import sublet
from tests.manual import FENCED, PAGES, blocks


def prose_of(page):
    return FENCED.sub("", page.read_text())


def anchors_of(page):
    headings = re.findall(r"^#+ (.*)", prose_of(page), re.M)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_and_paths_lead_somewhere(page):
    for path, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", prose_of(page)):
        target = page.parent / path if path else page
        assert target.exists() and (not anchor or anchor in anchors_of(target)), f"{path}#{anchor}"
    for path in re.findall(r"`((?:src|tests|examples|scripts|deploy|bench|lab)/[\w./-]*)`", prose_of(page)):
        assert (CHECKOUT / path).exists(), path
    assert page.name == "README.md" or f"(docs/{page.name}" in PAGES[0].read_text()


def test_every_policy_is_valid():
    documents = [(page, each) for page, text in blocks("yaml") for each in yaml.safe_load_all(text) if "spec" in each]
    assert len(documents) > 10
    for page, document in documents:
        assert sublet("plan", "-f", "-", given=json.dumps(qos_policy("example") | document))[::2] == (0, ""), page


@pytest.mark.parametrize(("page", "transcript"), blocks("console"), ids=[page for page, _ in blocks("console")])
def test_a_transcript_is_what_is_printed(page, transcript):
    script = "\n".join(re.findall(r"^\$ (.*)", transcript, re.M))
    environment = {**os.environ, "PATH": f"{built('sublet').parent}:{os.environ['PATH']}"}
    printed = subprocess.run(["sh", "-ec", script], cwd=CHECKOUT, env=environment, capture_output=True, text=True)
    assert printed.stdout == re.sub(r"^\$ .*\n", "", transcript, flags=re.M), printed.stderr


def test_the_example_of_a_strategy_compiles():
    [(_, source)] = blocks("cpp")
    assert source == (CHECKOUT / "src/strategies/memory/batch_swap.cpp").read_text()
    flags = ["-std=c++23", "-fsyntax-only", "-Wall", "-Werror", f"-I{CHECKOUT}/src", "-xc++", "-"]
    subprocess.run(["g++", *flags], input=source, text=True, check=True)
