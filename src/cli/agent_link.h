#pragma once

#include "cli/cluster/session.h"
#include "cli/commands.h"

namespace sublet::cli {

// The way to the agent that a command is about: its socket, or the API server's proxy to its pod.
class AgentLink {
 public:
  // In a cluster, it takes --node.
  static Result<AgentLink> open(const AgentTarget& where);
  AgentLink(std::unique_ptr<Session> session, std::string node)
      : session_(std::move(session)), node_(std::move(node)) {}

  // Fails with ENOENT when no agent runs here, or none has reported from that node.
  Result<Tree> ask(const Tree& request);
  Result<Tree> ask(const char* request) { return ask(Tree::map({{"request", request}})); }

 private:
  explicit AgentLink(std::string state_dir) : state_dir_(std::move(state_dir)) {}
  Result<Tree> ask_through_api(const Tree& request);

  std::string state_dir_;
  std::unique_ptr<Session> session_;  // Null for an agent on this machine.
  std::string node_;
  Tree report_;  // Null until it is looked up, and after a failure.
};

Result<std::unique_ptr<Session>> open_session(const kube::ClientOptions& cluster);

// Asks the agents of those nodes, or of all if there are none, several at a time.
Result<> ask_agents(Session& session, const std::vector<std::string>& nodes, const Tree& request,
                    const std::function<void(const std::string& node, const Result<Tree>& answer)>& answered);

// With the namespace that -n gives, if it has none.
std::string with_namespace(const std::string& pod, const AgentTarget& where);

}  // namespace sublet::cli
