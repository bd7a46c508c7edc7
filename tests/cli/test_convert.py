"""What `sublet convert` prints. The tests of each product's format check that it plans as the original does."""

import yaml

from lab.objects.api import qos_policy
from tests.cases.objects import admin_qos, node, node_slo, slo_config
from tests.cases.planning import conversion, output_of, plan_of, sublet, text_of


def test_reads_several_files_and_many_nodes(tmp_path):
    (tmp_path / "config.yaml").write_text(text_of([slo_config(colocation={"enable": True})]))
    ratio = {"node.koordinator.sh/cpu-reclaim-ratio": "0.5"}
    nodes = [node(name="a", labels=ratio)[0], node(name="b")[0], node(name="c", labels=ratio)[0]]
    status, output, errors = sublet("convert", "-f", tmp_path, "-f", "-", given=text_of(nodes))
    assert (status, errors) == (0, "")
    assert [policy["spec"].get("nodeNames") for policy in yaml.safe_load_all(output)] == [None, ["a"], ["c"]]
    assert output.startswith("# From ConfigMap slo-controller-config\napiVersion: sublet.io/v1alpha1\n")
    assert "\n    cpuMargin: 50%\n" in output


def test_input_with_nothing_to_convert_is_an_error():
    status, output, errors = sublet("convert", "-f", "-", given=text_of([qos_policy("mine"), node()[0]]))
    assert (status, output) == (1, "")
    assert "has no ConfigMap slo-controller-config, NodeSLO, ClusterColocationProfile or Admin" in errors


def test_an_edited_copy_takes_the_place_of_the_translated_policy():
    original = slo_config(colocation={"enable": True})
    (edited,) = conversion(original)["items"]
    del edited["spec"]["lending"]["cpuMargin"]
    assert plan_of(text_of([original, edited, *node()]))["reclaimable"]["cpuMilli"] == 90000


def test_a_users_text_stays_in_its_comment():
    text = "x\nkind: Secret\u2028a: b\x85\x1b[2J\ufffe"
    config = slo_config(colocation={text: 1, "nodeConfigs": [{"name": text, "nodeSelector": {}}]})
    status, output, errors = sublet("convert", "-f", "-", given=text_of([config]))
    assert (status, errors.count("\n")) == (0, 1)
    assert output.startswith('# "x') and output.isascii() and "\x1b" not in output + errors
    assert [policy for policy in yaml.safe_load_all(output) if policy] == conversion(config)["items"]


def test_labels_that_look_like_other_things_stay_text():
    labels = {"on": "true", "1": "1e3", "y": "0x1F", "null": "", "a": "2026-01-01", "b": "1_000", "c": "5m"}
    selector = ",".join(f"{key}={value}" for key, value in labels.items())
    output = output_of("convert", "-f", "-", given=text_of([admin_qos(nodeLabelSelector=selector)]))
    assert yaml.safe_load(output)["spec"]["nodeSelector"] == {"matchLabels": labels}


def test_long_names_are_cut_and_stay_distinct():
    policies = conversion(*(node_slo(f"{'n' * 60}.example.{end}") for end in ("com", "org")))["items"]
    names = {policy["metadata"]["name"] for policy in policies}
    assert [len(name) for name in names] == [63, 63]


def test_a_profiles_selector_keeps_values_that_have_no_quotes():
    profile = "kind: ClusterColocationProfile\nmetadata: {name: a}\nspec: {selector: {matchLabels: {a: yes, b: 1.0}}}"
    [policy] = yaml.safe_load_all(output_of("convert", "-f", "-", given=profile))
    assert policy["spec"]["podSelector"] == {"matchLabels": {"a": "yes", "b": "1.0"}}
