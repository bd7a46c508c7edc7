#pragma once

#include <sys/un.h>

#include "state/state_dir.h"
#include "syntax/tree.h"

// The socket carries one JSON object to a line, each way, and one request of at most 4096 bytes to a connection. A
// refusal is {"error": TEXT}. By the value of `request`, with any further keys:
//   status, doctor, numa, explain (pod)           what that command prints with `-o json`
//   audit (pod, action, sinceMs, untilMs, limit)  the same
//   run (uid, name, class, cpuMilli, memoryBytes, `pod`, `warnings` and `expendable`, once the socket's peer is in its
//        ageMs, waitedMs)                         cgroup and its values are written. With `ageMs`, which gives its
//                                                 place in the queue, `waiting` may come first. `waitedMs` says that
//                                                 an earlier agent had it waiting.
//   watch (uid)                                   `notice`, at once (null if there is none, and with `ending`) and
//                                                 before each signal, with `evicted`, `killed` or `killedForOthers`
//   usage                                         `items`, like a list of BatchUsages
//   policies                                      `items`: the QoSPolicies in force
//   round                                         one fresh round, as a snapshot keeps it
//   ping                                          {}
// Only a standalone agent answers run, watch, usage and policies, and only a Kubernetes one numa. A Kubernetes agent
// also serves its answers at /views/REQUEST, with the further keys as the query.
namespace sublet::agent {

sockaddr_un socket_address(const StateDir& state);

// Removes the first whole line from `buffer` and parses it.
std::optional<Result<Tree>> take_message(std::string& buffer);

// A blocking connection to an agent.
class ControlClient {
 public:
  // Waits up to `patience` for an agent that is just starting, and then fails with ENOENT.
  static Result<ControlClient> connect(const std::string& state_dir, Duration patience);

  [[nodiscard]] int descriptor() const { return socket_.get(); }
  Result<> send(const Tree& message);
  // Nothing if no whole message came in time. Fails with ECONNRESET once the agent has hung up.
  Result<std::optional<Tree>> receive(Duration patience);
  // Sends and awaits the answer. The agent's refusal comes back as an error without a code.
  Result<Tree> ask(const Tree& request, Duration patience);

 private:
  Fd socket_;
  std::string received_;
};

}  // namespace sublet::agent
