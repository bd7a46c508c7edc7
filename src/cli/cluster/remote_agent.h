#pragma once

#include "cli/cluster/session.h"

namespace sublet::cli {

// A node's agent, reached through the API server's proxy to its pod.
class RemoteAgent {
 public:
  RemoteAgent(Session& session, std::string node) : session_(&session), node_(std::move(node)) {}

  // `request` is as on the agent's socket. Fails with ENOENT when no agent has reported.
  Result<Tree> ask(const Tree& request);

 private:
  Result<> look_up();

  Session* session_;
  std::string node_;
  std::string path_;  // Empty until it is looked up, and after a failure.
  std::string key_;
};

struct PodPlace {
  std::string pod;  // NAMESPACE/NAME.
  std::string node;
};

// `name` is "NAMESPACE/NAME", or a name that only one pod has.
Result<PodPlace> find_pod(Session& session, std::string_view name);

}  // namespace sublet::cli
