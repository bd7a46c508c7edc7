import json


def kubeconfig(cluster, folder, user=None, **settings):
    """Trusts the cluster's CA, unless a setting says otherwise. A setting of None is left out."""
    settings = {"server": cluster.url, "certificate_authority": cluster.ca_file, **settings}
    entry = {name.replace("_", "-"): value for name, value in settings.items() if value is not None}
    config = json.loads(cluster.kubeconfig.read_text())
    config["clusters"][0]["cluster"] = entry
    if user is not None:
        config["users"][0]["user"] = user
    (folder / "config").write_text(json.dumps(config, default=str))
    return folder / "config"


def review_self(probe):
    return probe.send("/apis/authentication.k8s.io/v1/selfsubjectreviews", "POST", body="{}")


def who(probe):
    reply = review_self(probe)
    assert reply["status"] == 201, reply
    return json.loads(reply["body"])["status"]["userInfo"]["username"].rpartition(":")[2]


def grant(cluster, space, *verbs):
    base = f"/apis/rbac.authorization.k8s.io/v1/namespaces/{space}"
    metadata = {"name": "-".join(verbs)}
    rule = {"apiGroups": [""], "resources": ["configmaps"], "verbs": verbs}
    cluster.create(f"{base}/roles", {"metadata": metadata, "rules": [rule]})
    subjects = [{"kind": "ServiceAccount", "name": "one", "namespace": space}]
    binding = {"metadata": metadata, "roleRef": {"kind": "Role", **metadata}, "subjects": subjects}
    cluster.create(f"{base}/rolebindings", binding)
