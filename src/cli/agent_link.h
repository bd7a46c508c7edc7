#pragma once

#include "cli/cluster/remote_agent.h"
#include "cli/commands.h"

namespace sublet::cli {

// The way to the agent that a command is about: its socket, or the API server.
class AgentLink {
 public:
  // Without --node, the cluster is asked where `pod` is, and its name is completed.
  static Result<AgentLink> open(const Whereabouts& where, std::optional<std::string>* pod = nullptr);

  Result<Tree> ask(const Tree& request);
  Result<Tree> ask(const char* request) { return ask(Tree::map({{"request", request}})); }

 private:
  std::string state_dir_;
  std::unique_ptr<Session> session_;
  std::optional<RemoteAgent> remote_;
};

Result<std::unique_ptr<Session>> open_session(const kube::ClientOptions& cluster);

}  // namespace sublet::cli
