#include "cli/agent_link.h"

#include <set>

#include "agent/queries/control_socket.h"
#include "base/http/http_server.h"
#include "base/text.h"
#include "kube/encoding.h"
#include "state/state_dir.h"

namespace sublet::cli {
namespace {

constexpr const char* kNodeReports = "/apis/sublet.io/v1alpha1/nodereports";

FieldMask views_mask() { return {"", {{"metadata", {{"name"}}}, {"status", {{"views"}}}}}; }

std::unexpected<Error> not_reported(const std::string& node) {
  return std::unexpected(
      Error{fmt::format("no agent has reported from a node named {}; `sublet status --cluster` lists those that have",
                        quote(node)),
            ENOENT});
}

// Whoever runs on the node wrote the report, so nothing in it goes into a request unchecked.
Result<kube::Request> proxied(const Tree& report, const Tree& request) {
  const std::string& node = report["metadata"]["name"].text;
  const Tree& views = report["status"]["views"];
  const Tree& tls = views["tls"];
  if (!views.is_null() && tls.is_null()) {
    return fail("the agent on {} is too old to serve its views over TLS; upgrade it, or use `kubectl exec` in its pod",
                node);
  }
  if (!is_namespaced_name(views["pod"].text) || !tls["port"].integer() || !is_alphanumeric_or(tls["key"].text, "")) {
    return fail("the agent on {} serves no views; set the chart's remoteViews, or use `kubectl exec` in its pod", node);
  }
  const auto pod = split(views["pod"].text, '/');
  std::string path = fmt::format("/api/v1/namespaces/{}/pods/https:{}:{}/proxy/views/{}", pod[0], pod[1],
                                 *tls["port"].integer(), request["request"].text);
  for (const Tree& parameter : request.children) {
    if (parameter.key == "request" || parameter.is_null()) continue;
    path += fmt::format("{}{}={}", path.contains('?') ? '&' : '?', parameter.key, kube::url_escape(parameter.text));
  }
  return kube::Request{
      .path = path, .timeout = 10s, .header = fmt::format("{}: {}", HttpServer::kKeyHeader, tls["key"].text)};
}

Result<Tree> read_answer(const std::string& node, const kube::Reply& reply) {
  if (reply.status == 403 && reply.body.starts_with('{')) {
    return std::unexpected(Error{explain(reply, "get", "pods/proxy"), EACCES});
  }
  if (reply.status == 403) {
    return fail("the agent on {} has restarted, and has yet to report; if this lasts, use `kubectl exec` in its pod",
                node);
  }
  if (!reply.ok()) return fail("the API server cannot reach the agent on {}: {}", node, reply.message());
  auto answer = parse_json(reply.body);
  if (!answer) return std::unexpected(answer.error().during("reading the answer of the agent on {}", node));
  if (const Tree* refusal = answer->find("error")) return fail("{}", printable(refusal->text));
  return answer;
}

}  // namespace

Result<std::unique_ptr<Session>> open_session(const kube::ClientOptions& cluster) {
  return Session::open({cluster.kubeconfig, cluster.context, 50});
}

TargetNames AgentTarget::target_names() const {
  return is_remote() || agent::StateDir::is_kubernetes_agents(state_dir) ? TargetNames::kubernetes
                                                                         : TargetNames::plain_host;
}

std::string with_namespace(const std::string& pod, const AgentTarget& where) {
  return where.space && !pod.contains('/') ? fmt::format("{}/{}", *where.space, pod) : pod;
}

Result<AgentLink> AgentLink::open(const AgentTarget& where) {
  if (!where.is_remote()) return AgentLink(where.state_dir);
  if (!where.node) return fail("name a node with --node");
  ASSIGN_OR_RETURN(auto session, open_session(where.cluster));
  return AgentLink(std::move(session), *where.node);
}

Result<Tree> AgentLink::ask(const Tree& request) {
  if (session_) return ask_through_api(request);
  auto client = agent::ControlClient::connect(state_dir_, 0s);
  if (!client && client.error().code == ENOENT) {
    return std::unexpected(Error{client.error().message + ", or reach a cluster's with --cluster or --node", ENOENT});
  }
  RETURN_IF_FAILED(client);
  return client->ask(request, request["request"].text == "status" ? 10s : 30s);
}

Result<Tree> AgentLink::ask_through_api(const Tree& request) {
  if (report_.is_null()) {
    if (!is_namespaced_name("nodes/" + node_)) return fail("{} is not a Node's name", quote(node_));
    const kube::Reply reply = session_->ask({.path = fmt::format("{}/{}", kNodeReports, node_)});
    if (reply.status == 404) return not_reported(node_);
    if (!reply.ok()) {
      return std::unexpected(Error{explain(reply, "get", "nodereports.sublet.io"), reply.status == 403 ? EACCES : 0});
    }
    ASSIGN_OR_RETURN(report_, parse_json(reply.body, views_mask()));
  }
  Tree report = std::exchange(report_, {});
  ASSIGN_OR_RETURN(auto sent, proxied(report, request));
  const kube::Reply reply = session_->ask(std::move(sent));
  if (reply.ok()) report_ = std::move(report);
  return read_answer(node_, reply);
}

Result<> ask_agents(Session& session, const std::vector<std::string>& nodes, const Tree& request,
                    const std::function<void(const std::string&, const Result<Tree>&)>& answered) {
  std::vector<std::string> asked;
  std::vector<kube::Request> requests;
  std::set<std::string> missing(nodes.begin(), nodes.end());
  const std::string selector = nodes.size() == 1 ? "metadata.name=" + nodes.front() : "";
  const auto listed = session.list({kNodeReports, "", selector, views_mask()}, [&](const Tree& report) {
    const std::string& node = report["metadata"]["name"].text;
    if (!nodes.empty() && missing.erase(node) == 0) return;
    auto sent = proxied(report, request);
    if (!sent) return answered(node, std::unexpected(sent.error()));
    asked.push_back(node);
    requests.push_back(std::move(*sent));
  });
  if (!listed) return fail("{}", explain(listed.error(), "list", "nodereports.sublet.io"));
  for (const std::string& node : missing) answered(node, not_reported(node));
  session.ask_each(std::move(requests), [&](std::size_t index, const kube::Reply& reply) {
    answered(asked[index], read_answer(asked[index], reply));
  });
  return {};
}

}  // namespace sublet::cli
