#pragma once

#include "cli/cluster/session.h"
#include "cli/commands.h"

namespace sublet::cli {

// The way to the agent that a command is about: its socket, or the API server's proxy to its pod.
class AgentLink {
 public:
  // Without --node, the cluster is asked where `pod` is, and its name is completed.
  static Result<AgentLink> open(const AgentTarget& where, std::optional<std::string>* pod = nullptr);

  // Fails with ENOENT when no agent runs here, or none has reported from that node.
  Result<Tree> ask(const Tree& request);
  Result<Tree> ask(const char* request) { return ask(Tree::map({{"request", request}})); }

 private:
  Result<Tree> ask_through_api(const Tree& request);
  Result<> look_up();

  std::string state_dir_;
  std::unique_ptr<Session> session_;  // Null for an agent on this machine.
  std::string node_;
  std::string path_;  // Empty until it is looked up, and after a failure.
  std::string key_;
};

Result<std::unique_ptr<Session>> open_session(const kube::ClientOptions& cluster);

}  // namespace sublet::cli
