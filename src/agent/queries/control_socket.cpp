#include "agent/queries/control_socket.h"

#include <poll.h>
#include <sys/socket.h>

#include "base/text.h"
#include "syntax/parser.h"
#include "syntax/printer.h"

namespace sublet::agent {
namespace {

std::unexpected<Error> hung_up() { return std::unexpected(Error{"the agent hung up", ECONNRESET}); }

Result<Fd> connect_once(const std::string& state_dir) {
  ASSIGN_OR_RETURN(const auto state, StateDir::visit(state_dir));
  Fd socket(::socket(AF_UNIX, SOCK_STREAM | SOCK_NONBLOCK | SOCK_CLOEXEC, 0));
  const sockaddr_un address = socket_address(state);
  if (::connect(socket.get(), reinterpret_cast<const sockaddr*>(&address), sizeof address) != 0) {
    return fail_errno("connecting to {}/agent.sock", printable(state.path()));
  }
  return socket;
}

}  // namespace

sockaddr_un socket_address(const StateDir& state) {
  sockaddr_un address{.sun_family = AF_UNIX};
  state.socket_path().copy(address.sun_path, sizeof address.sun_path - 1);
  return address;
}

std::optional<Result<Tree>> take_message(std::string& buffer) {
  const std::size_t end = buffer.find('\n');
  if (end == std::string::npos) return std::nullopt;
  auto message = parse_document(std::string_view(buffer).substr(0, end), "message");
  buffer.erase(0, end + 1);
  return message;
}

Result<ControlClient> ControlClient::connect(const std::string& state_dir, Duration patience) {
  Result<Fd> socket;
  const auto is_absent = [&] {
    const int code = socket.error().code;
    return code == ENOENT || code == ENOTDIR || code == ECONNREFUSED || code == EAGAIN;
  };
  wait_until(patience, [&] { return (socket = connect_once(state_dir)) || !is_absent(); });
  if (!socket && is_absent() && ::access(state_dir.c_str(), W_OK) != 0 && errno == EROFS) {
    return std::unexpected(Error{
        fmt::format("no agent answers on state folder {}, which is read-only; one may be running without its socket",
                    quote(state_dir)),
        ENOENT});
  }
  if (!socket && is_absent()) {
    return std::unexpected(
        Error{fmt::format("no agent is running on state folder {}; start one with `sublet agent --standalone`",
                          quote(state_dir)),
              ENOENT});
  }
  if (!socket && socket.error().code == EACCES) {
    return std::unexpected(Error{socket.error().message + "; an agent admits only its own user and root", EACCES});
  }
  RETURN_IF_FAILED(socket);
  ControlClient client;
  client.socket_ = std::move(*socket);
  return client;
}

Result<> ControlClient::send(const Tree& message) {
  const std::string line = to_json_line(message);
  if (::send(socket_.get(), line.data(), line.size(), MSG_NOSIGNAL) != std::ssize(line)) return hung_up();
  return {};
}

Result<std::optional<Tree>> ControlClient::receive(Duration patience) {
  const Instant give_up = Clock::now() + patience;
  while (true) {
    if (auto message = take_message(received_)) {
      RETURN_IF_FAILED(*message);
      return std::move(**message);
    }
    pollfd readable{.fd = socket_.get(), .events = POLLIN};
    const int ready = ::poll(&readable, 1, static_cast<int>(std::max(give_up - Clock::now(), Duration{}) / 1ms));
    if (ready == 0) return std::nullopt;
    if (ready < 0) continue;
    char buffer[16384];
    const ssize_t count = ::read(socket_.get(), buffer, sizeof buffer);
    if (count <= 0) return hung_up();
    received_.append(buffer, static_cast<std::size_t>(count));
  }
}

Result<Tree> ControlClient::ask(const Tree& request, Duration patience) {
  std::ignore = send(request);  // An agent that has hung up may have left its reason.
  ASSIGN_OR_RETURN(auto answer, receive(patience));
  if (!answer) return fail("the agent did not answer within {}", to_string(patience));
  if (const Tree* refusal = answer->find("error")) return fail("{}", refusal->text);
  return std::move(*answer);
}

}  // namespace sublet::agent
