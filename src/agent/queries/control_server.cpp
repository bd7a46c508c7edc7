#include "agent/queries/control_server.h"

#include <sys/socket.h>
#include <sys/stat.h>

#include "base/log.h"
#include "syntax/printer.h"

namespace sublet::agent {
namespace {

constexpr std::size_t kLongestRequest = 4096;
constexpr std::size_t kMostConnections = 4096;
constexpr Duration kBetweenSocketChecks = 1s;

}  // namespace

ControlServer::ControlServer(EventLoop& loop, const StateDir& state, Handler handle,
                             std::function<void(Caller)> hung_up)
    : loop_(loop), state_(state), handle_(std::move(handle)), hung_up_(std::move(hung_up)), look_(loop, [this] {
        resume_accepting();
      }) {}

ControlServer::~ControlServer() {
  if (listener_ && socket_inode() == bound_inode_) ::unlink(state_.socket_path().c_str());
}

Result<> ControlServer::listen() {
  const Result<> bound = bind();
  const int code = bound ? 0 : bound.error().code;
  if (code != 0 && code != EROFS && code != ENOSPC && code != EDQUOT) return bound;
  if (!bound) log::error("{}; until it can, commands on this machine cannot reach the agent", bound.error().message);
  resume_accepting();
  return {};
}

Result<> ControlServer::bind() {
  const sockaddr_un address = socket_address(state_);
  Fd socket(::socket(AF_UNIX, SOCK_STREAM | SOCK_NONBLOCK | SOCK_CLOEXEC, 0));
  if (!socket || (::unlink(address.sun_path) != 0 && errno != ENOENT) ||
      ::bind(socket.get(), reinterpret_cast<const sockaddr*>(&address), sizeof address) != 0 ||
      ::chmod(address.sun_path, 0600) != 0 || ::listen(socket.get(), SOMAXCONN) != 0) {
    return fail_errno("listening on {}/agent.sock", state_.path());
  }
  accepting_.reset();
  listener_ = std::move(socket);
  bound_inode_ = socket_inode();
  return {};
}

// The listener keeps its file in the kernel's cache, so this waits for no disk.
ino_t ControlServer::socket_inode() const {
  struct stat file{};
  return ::lstat(state_.socket_path().c_str(), &file) == 0 ? file.st_ino : 0;
}

void ControlServer::resume_accepting() {
  look_.fire_within(kBetweenSocketChecks);
  const bool was_removed = listener_ && socket_inode() != bound_inode_;
  if ((!listener_ || was_removed) && !bind()) return;
  if (was_removed) log::warning("{}/agent.sock was removed, and has been made anew", state_.path());
  if (!accepting_) accepting_ = Subscription::readable(loop_, listener_.get(), [this] { accept(); });
}

void ControlServer::accept() {
  const bool has_room = connections_.size() < kMostConnections;
  Fd socket(has_room ? ::accept4(listener_.get(), nullptr, nullptr, SOCK_NONBLOCK | SOCK_CLOEXEC) : -1);
  if (!socket) {
    accepting_.reset();  // Out of descriptors, the listener stays readable and the loop would spin.
    look_.fire_within(100ms);
    return;
  }
  ucred peer{};
  socklen_t size = sizeof peer;
  const bool admitted = ::getsockopt(socket.get(), SOL_SOCKET, SO_PEERCRED, &peer, &size) == 0 &&
                        (peer.uid == 0 || peer.uid == ::geteuid());
  const Caller caller{++last_connection_, peer.pid};
  Connection& connection = connections_[caller.connection] = {caller, std::move(socket)};
  if (!admitted) {
    refuse(caller, "an agent admits only its own user and root");
    connections_.erase(caller.connection);
    return;
  }
  connection.readable =
      Subscription::readable(loop_, connection.socket.get(), [this, &connection] { read(connection); });
}

void ControlServer::read(Connection& connection) {
  const Caller caller = connection.caller;
  char buffer[kLongestRequest];
  const ssize_t count = ::read(connection.socket.get(), buffer, sizeof buffer);
  if (count < 0 && (errno == EAGAIN || errno == EINTR)) return;
  if (count > 0 && !connection.has_asked) {
    connection.received.append(buffer, static_cast<std::size_t>(count));
    if (const auto request = take_message(connection.received)) {
      connection.has_asked = true;
      return *request ? handle_(caller, **request) : refuse(caller, request->error().message);
    }
    if (connection.received.size() < kLongestRequest) return;
    refuse(caller, fmt::format("a request may be at most {} bytes long", kLongestRequest));
  }
  connections_.erase(caller.connection);
  hung_up_(caller);
}

void ControlServer::send(Caller caller, const Tree& message) {
  const auto found = connections_.find(caller.connection);
  if (found == connections_.end()) return;
  found->second.unsent += to_json_line(message);
  flush(found->second);
}

void ControlServer::refuse(Caller caller, std::string_view why) { send(caller, Tree::map({{"error", why}})); }

Respond ControlServer::responder(Caller caller) {
  return [this, caller](const Result<Tree>& answer) {
    answer ? send(caller, *answer) : refuse(caller, answer.error().message);
  };
}

void ControlServer::flush(Connection& connection) {
  std::string& unsent = connection.unsent;
  const ssize_t count = ::send(connection.socket.get(), unsent.data(), unsent.size(), MSG_NOSIGNAL);
  if (count >= 0) unsent.erase(0, static_cast<std::size_t>(count));
  if (count < 0 && errno != EAGAIN) unsent.clear();  // read() will see the hang-up.
  if (unsent.empty()) {
    connection.writable.reset();
  } else if (!connection.writable) {
    connection.writable =
        Subscription::writable(loop_, connection.socket.get(), [this, &connection] { flush(connection); });
  }
}

}  // namespace sublet::agent
