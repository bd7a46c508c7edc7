#include "cli/cluster/remote_agent.h"

#include "base/http/http_server.h"
#include "base/text.h"
#include "kube/encoding.h"

namespace sublet::cli {

// Whoever runs on the node wrote the report, so nothing in it goes into a request unchecked.
Result<> RemoteAgent::look_up() {
  if (!is_namespaced_name("nodes/" + node_)) return fail("{} is not a Node's name", quote(node_));
  const kube::Reply reply = session_->ask({.path = "/apis/sublet.io/v1alpha1/nodereports/" + node_});
  if (reply.status == 404) {
    return std::unexpected(
        Error{fmt::format("no agent has reported from a node named {}; `sublet status --cluster` lists those that have",
                          quote(node_)),
              ENOENT});
  }
  if (!reply.ok()) return fail("{}", explain(reply, "get", "nodereports.sublet.io"));
  const auto report = parse_json(reply.body, {"", {{"status", {{"views"}}}}});
  RETURN_IF_FAILED(report);
  const Tree& views = (*report)["status"]["views"];
  if (!is_namespaced_name(views["pod"].text) || !views["port"].integer() ||
      !is_alphanumeric_or(views["key"].text, "")) {
    return fail("the agent on {} serves no views; set the chart's remoteViews, or use `kubectl exec` in its pod",
                node_);
  }
  const auto pod = split(views["pod"].text, '/');
  path_ = fmt::format("/api/v1/namespaces/{}/pods/{}:{}/proxy/views/", pod[0], pod[1], *views["port"].integer());
  key_ = views["key"].text;
  return {};
}

Result<Tree> RemoteAgent::ask(const Tree& request) {
  if (path_.empty()) RETURN_IF_FAILED(look_up());
  std::string path = path_ + request["request"].text;
  for (const Tree& parameter : request.children) {
    if (parameter.key == "request" || parameter.is_null()) continue;
    path += fmt::format("{}{}={}", path.contains('?') ? '&' : '?', parameter.key, kube::url_escape(parameter.text));
  }
  const kube::Reply reply =
      session_->ask({.path = path, .timeout = 10s, .header = fmt::format("{}: {}", HttpServer::kKeyHeader, key_)});
  if (!reply.ok()) {
    path_.clear();
    if (reply.status == 403 && reply.body.starts_with('{')) return fail("{}", explain(reply, "get", "pods/proxy"));
    if (reply.status == 403)
      return fail("the agent on {} has restarted, and has yet to report; if this lasts, use `kubectl exec` in its pod",
                  node_);
    return fail("the API server cannot reach the agent on {}: {}", node_, reply.message());
  }
  auto answer = parse_json(reply.body);
  if (!answer) return std::unexpected(answer.error().during("reading the answer of the agent on {}", node_));
  if (const Tree* refusal = answer->find("error")) return fail("{}", printable(refusal->text));
  return answer;
}

Result<PodPlace> find_pod(Session& session, std::string_view name) {
  const bool has_namespace = name.contains('/');
  if (!is_namespaced_name(has_namespace ? std::string(name) : fmt::format("any/{}", name))) {
    return fail("{} is not a pod's name", quote(name));
  }
  const auto parts = split(name, '/');
  std::vector<std::string> pods;
  std::string node;
  const auto listed =
      session.list({.path = has_namespace ? fmt::format("/api/v1/namespaces/{}/pods", parts.front()) : "/api/v1/pods",
                    .field_selector = fmt::format("metadata.name={}", parts.back()),
                    .mask = {"", {{"metadata", {{"name"}, {"namespace"}}}, {"spec", {{"nodeName"}}}}}},
                   [&](const Tree& pod) {
                     pods.push_back(fmt::format("{}/{}", pod["metadata"]["namespace"].text, parts.back()));
                     node = pod["spec"]["nodeName"].text;
                   });
  if (!listed) return fail("{}", explain(listed.error(), "list", "pods"));
  if (pods.empty()) return fail("the cluster has no pod {}; if it has gone, name its node with --node", quote(name));
  if (pods.size() > 1) return fail("{} could be {}; give its namespace", quote(name), join(pods, " or "));
  if (node.empty()) return fail("{} is not on a node yet", pods.front());
  return PodPlace{pods.front(), node};
}

}  // namespace sublet::cli
