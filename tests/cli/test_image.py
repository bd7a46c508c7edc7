"""`scripts/image`: the archive's form, and the program inside it."""

import hashlib
import io
import json
import os
import shutil
import ssl
import subprocess
import tarfile
from pathlib import Path

import pytest

from lab.checkout import CHECKOUT

# Always the optimised build: a sanitized one does not run without /proc.
BINARY = CHECKOUT / "build/sublet"


def run_script(*arguments, **options):
    return subprocess.run([CHECKOUT / "scripts/image", *arguments], capture_output=True, text=True, **options)


class Image:
    def __init__(self, path, *flags, binary=BINARY, **options):
        done = run_script("--output", path, "--binary", binary, *flags, **options)
        assert done.returncode == 0, done.stderr
        self.path, self.printed = path, done.stdout
        with tarfile.open(path) as archive:
            self.members = {member.name: archive.extractfile(member).read() for member in archive if member.isfile()}
        (self.entry,) = json.loads(self.members["index.json"])["manifests"]
        self.manifest = json.loads(self.blob(self.entry))
        self.config = json.loads(self.blob(self.manifest["config"]))
        (self.layer,) = map(self.blob, self.manifest["layers"])

    def blob(self, descriptor):
        content = self.members["blobs/" + descriptor["digest"].replace(":", "/")]
        assert descriptor["digest"] == f"sha256:{hashlib.sha256(content).hexdigest()}"
        assert descriptor["size"] == len(content)
        return content


@pytest.fixture(scope="module")
def image(tmp_path_factory):
    return Image(tmp_path_factory.mktemp("image") / "sublet.tar")


@pytest.fixture
def root(image, tmp_path):
    subprocess.run(["tar", "--extract", "--directory", tmp_path], input=image.layer, check=True)
    return tmp_path


def run_inside(root, image, *command, given=""):
    as_root = [] if os.geteuid() == 0 else ["--map-root-user"]
    environment = dict(variable.split("=", 1) for variable in image.config["config"]["Env"])
    confined = [shutil.which("unshare"), *as_root, f"--root={root}", *command]
    done = subprocess.run(confined, env=environment, input=given, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    return done.stdout


def test_the_entrypoint_runs_with_only_the_images_files(image, root):
    snapshot = "---\n".join((CHECKOUT / "examples" / name).read_text() for name in ("node.yaml", "default.yaml"))
    plan = ["plan", "-f", "-", "-o", "json"]
    inside = run_inside(root, image, *image.config["config"]["Entrypoint"], *plan, given=snapshot)
    assert json.loads(inside)["writes"]
    assert inside == subprocess.check_output([BINARY, *plan], input=snapshot, text=True)


def test_sublet_is_on_the_path_and_its_version_is_a_label(image, root):
    version = image.config["config"]["Labels"]["org.opencontainers.image.version"]
    assert run_inside(root, image, "sublet", "--version").split()[-1] == version


def test_names_resolve_and_public_authorities_are_trusted(image, root):
    shutil.copy(shutil.which("getent"), root)
    (root / "etc/hosts").write_text("127.0.0.7 api.test\n")
    assert run_inside(root, image, "/getent", "hosts", "api.test").split() == ["127.0.0.7", "api.test"]
    trust = ssl.create_default_context(cafile=root / "etc/ssl/certs/ca-certificates.crt")
    assert trust.cert_store_stats()["x509"] > 50


@pytest.mark.parametrize("terminal", ["xterm-256color", "tmux-256color", "screen-256color"])
def test_curses_finds_the_usual_terminals(image, root, terminal):
    shutil.copy(shutil.which("tput"), root)
    (libc,) = root.rglob("libc.so.6")
    shutil.copy(Path("/", libc.parent.relative_to(root), "libtinfo.so.6"), libc.parent)
    assert run_inside(root, image, "/tput", "-T", terminal, "colors") == "256\n"


def test_the_locale_has_wide_characters(image, root):
    shutil.copy(shutil.which("locale"), root)
    assert run_inside(root, image, "/locale", "charmap") == "UTF-8\n"


def test_it_holds_one_program_and_nothing_that_others_can_write(image):
    with tarfile.open(fileobj=io.BytesIO(image.layer)) as layer:
        members = layer.getmembers()
    programs = [each.name for each in members if each.isfile() and each.mode & 0o111 and ".so" not in each.name]
    assert programs == ["usr/local/bin/sublet"]
    assert [each.name for each in members if each.mode & 0o6022] == ["tmp"]
    assert {(each.uid, each.gid) for each in members} == {(0, 0)}


def test_scanners_find_the_packages_and_people_their_licences(root):
    packages = {record.name: record.read_text() for record in (root / "var/lib/dpkg/status.d").iterdir()}
    assert {"libc6", "libsqlite3-0", "libsystemd0", "nlohmann-json3-dev"} <= packages.keys()
    for name, record in packages.items():
        assert record.startswith(f"Package: {name}\n") and "\nVersion: " in record
        assert (root / "usr/share/doc" / name / "copyright").read_text()
    assert "\nID=" in (root / "etc/os-release").read_text()
    assert (root / "usr/share/doc/sublet/LICENSE").read_text() == (CHECKOUT / "LICENSE").read_text()


def test_docker_and_oci_readers_find_the_same_image(image):
    (for_docker,) = json.loads(image.members["manifest.json"])
    assert json.loads(image.members[for_docker["Config"]]) == image.config
    assert [image.members[name] for name in for_docker["Layers"]] == [image.layer]
    assert image.config["rootfs"]["diff_ids"] == [image.manifest["layers"][0]["digest"]]
    assert for_docker["RepoTags"] == [image.entry["annotations"]["io.containerd.image.name"]]
    assert for_docker["RepoTags"] == ["docker.io/library/sublet:dev"]
    assert image.entry["digest"] in image.printed


def test_a_name_with_a_registry_is_kept(tmp_path):
    name = "registry.example.com:5000/platform/sublet:0.1.0"
    assert Image(tmp_path / "named.tar", "--tag", name).entry["annotations"]["io.containerd.image.name"] == name


def test_two_builds_are_identical(image, tmp_path):
    shutil.copy(BINARY, tmp_path / "copy")
    elsewhere = {**os.environ, "TZ": "Asia/Tokyo"}
    again = Image(tmp_path / "again.tar", binary="copy", cwd=tmp_path, env=elsewhere, umask=0o077)
    assert again.entry == image.entry
    assert again.path.read_bytes() == image.path.read_bytes()


@pytest.mark.parametrize(
    ("flags", "complaint"),
    [
        (["--binary", BINARY, "--tag", "sublet"], "is not a name and a tag"),
        (["--binary", BINARY, "--tag", "Sublet:dev"], "is not a name and a tag"),
        (["--binary", CHECKOUT / "LICENSE"], "is not a program"),
        (["--binary", CHECKOUT / "absent"], "No such file"),
    ],
)
def test_bad_arguments_are_explained_and_write_nothing(tmp_path, flags, complaint):
    done = run_script("--output", tmp_path / "image.tar", *flags)
    assert done.returncode == 1
    assert complaint in done.stderr and "Traceback" not in done.stderr
    assert not list(tmp_path.iterdir())
