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
from tests.manual import PAGES, blocks, broken_links, prose_of

INDEX = CHECKOUT / "docs/README.md"
# Each was a second word for something in the glossary, or a second sense of "hold".
OTHER_WORDS = re.compile(
    r"\b(offer(s|ed)?|spare|borrow\w*|lent (resource|name|one)s?|leased|knobs?|held|holding"
    r"|(it|pods?|batch|workload|node|input|group|file|\{\}) holds?)\b"
)


@pytest.mark.parametrize("page", PAGES, ids=lambda page: str(page.relative_to(CHECKOUT)))
def test_links_and_paths_lead_somewhere(page):
    assert list(broken_links(page)) == []
    for path in re.findall(r"`((?:src|tests|examples|scripts|deploy|bench|lab)/[\w./-]*)`", prose_of(page)):
        assert (CHECKOUT / path).exists(), path
    assert page.name == "README.md" or f"({page.relative_to(INDEX.parent)})" in INDEX.read_text()


def test_what_is_not_generated_is_short():
    written = [page for page in PAGES if not page.read_text().startswith("<!-- Made from")]
    assert len(PAGES) - len(written) == 4
    assert sum(1 for page in written for word in prose_of(page).split() if re.search(r"\w", word)) <= 20_000


def test_pages_and_messages_have_one_word_for_each_thing():
    texts = {page: prose_of(page) for page in PAGES if page.parent.name != "development"}
    for source in (CHECKOUT / "src").rglob("*.[ch]*"):
        code = re.sub(r"(?m)(^| )// .*", "", source.read_text())
        texts[source] = "\n".join(
            text for text in re.findall(r'"(.*?)"', code) if re.match(r"(?!SELECT|DELETE).* ", text)
        )
    assert {path.name: found[0] for path, text in texts.items() if (found := OTHER_WORDS.search(text))} == {}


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
