#pragma once

#include <sys/un.h>

#include "state/state_dir.h"
#include "syntax/tree.h"

// The socket carries one JSON object to a line, each way. docs/architecture.md lists the messages.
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
