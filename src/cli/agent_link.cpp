#include "cli/agent_link.h"

#include "agent/queries/control_socket.h"

namespace sublet::cli {

Result<std::unique_ptr<Session>> open_session(const kube::ClientOptions& cluster) {
  return Session::open({cluster.kubeconfig, cluster.context, 50});
}

Result<AgentLink> AgentLink::open(const Whereabouts& where, std::optional<std::string>* pod) {
  const bool has_pod = pod != nullptr && *pod;
  if (has_pod && where.space && !(*pod)->contains('/')) *pod = fmt::format("{}/{}", *where.space, **pod);
  AgentLink link;
  link.state_dir_ = where.state_dir;
  if (!where.is_remote()) return link;
  if (!where.node && !has_pod) return fail("name a node with --node");
  auto session = open_session(where.cluster);
  RETURN_IF_FAILED(session);
  link.session_ = std::move(*session);
  std::string node = where.node.value_or("");
  if (!where.node) {
    const auto place = find_pod(*link.session_, **pod);
    RETURN_IF_FAILED(place);
    *pod = place->pod;
    node = place->node;
  }
  link.remote_.emplace(*link.session_, node);
  return link;
}

Result<Tree> AgentLink::ask(const Tree& request) {
  if (remote_) return remote_->ask(request);
  auto client = agent::ControlClient::connect(state_dir_, 0s);
  if (!client && client.error().code == ENOENT) {
    return std::unexpected(Error{client.error().message + ", or reach a cluster's with --cluster or --node", ENOENT});
  }
  RETURN_IF_FAILED(client);
  return client->ask(request, request["request"].text == "status" ? 10s : 30s);
}

}  // namespace sublet::cli
