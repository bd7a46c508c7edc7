#pragma once

#include <map>

#include "agent/queries/control_socket.h"
#include "base/event_loop.h"

namespace sublet::agent {

struct Caller {
  std::uint64_t connection = 0;
  pid_t pid = 0;  // Vouched for by the kernel.
};

using Respond = std::function<void(const Result<Tree>&)>;

// The agent's end of the socket. It admits only the agent's own user and root, and takes one request a connection.
class ControlServer {
 public:
  using Handler = std::function<void(Caller, const Tree& request)>;

  ControlServer(EventLoop& loop, const StateDir& state, Handler handle, std::function<void(Caller)> hung_up);
  ControlServer(const ControlServer&) = delete;
  ControlServer& operator=(const ControlServer&) = delete;
  ~ControlServer();

  // If the state folder can take no socket, it says so and keeps trying. One that is removed is made anew.
  Result<> listen();

  // Never blocks. Does nothing if the caller has gone.
  void send(Caller caller, const Tree& message);
  void refuse(Caller caller, std::string_view why);
  // Does one or the other.
  Respond responder(Caller caller);

 private:
  struct Connection {
    Caller caller;
    Fd socket;
    std::string received;
    std::string unsent;
    bool has_asked = false;
    std::unique_ptr<Subscription> readable;
    std::unique_ptr<Subscription> writable;
  };

  Result<> bind();
  void resume_accepting();
  [[nodiscard]] ino_t socket_inode() const;
  void accept();
  void read(Connection& connection);
  void flush(Connection& connection);

  EventLoop& loop_;
  const StateDir& state_;
  Handler handle_;
  std::function<void(Caller)> hung_up_;
  Fd listener_;
  ino_t bound_inode_ = 0;
  std::unique_ptr<Subscription> accepting_;
  Timer look_;
  std::map<std::uint64_t, Connection> connections_;
  std::uint64_t last_connection_ = 0;
};

}  // namespace sublet::agent
