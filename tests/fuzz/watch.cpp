// The real client and watch, against a server of our own on loopback.
#include "kube/watch.h"

#include <netinet/in.h>
#include <netinet/tcp.h>

#include <deque>
#include <list>

#include "harness.h"
#include "kube/auth/config.h"
#include "objects/pod_reader.h"
#include "targets.h"

namespace sublet::fuzz {
namespace {

// Gives one page to a list and then an empty one, and to a watch a piece at each turn of the loop.
class ScriptedServer {
 public:
  ScriptedServer(EventLoop& loop, std::string_view page, std::vector<std::string_view> pieces)
      : loop_(loop), page_(page), pieces_(std::move(pieces)), listener_(::socket(AF_INET, SOCK_STREAM, 0)) {
    const int yes = 1;
    const linger reset{1, 0};  // Or a run would leave every port in TIME_WAIT.
    ::setsockopt(listener_.get(), IPPROTO_TCP, TCP_NODELAY, &yes, sizeof yes);
    ::setsockopt(listener_.get(), SOL_SOCKET, SO_LINGER, &reset, sizeof reset);
    socklen_t size = sizeof address_;
    auto* address = reinterpret_cast<sockaddr*>(&address_);
    require(::bind(listener_.get(), address, size) == 0 && ::listen(listener_.get(), 4) == 0 &&
                ::getsockname(listener_.get(), address, &size) == 0,
            "the server listens");
    accepting_ = Subscription::readable(loop, listener_.get(), [this] {
      Peer& peer = peers_.emplace_back(Peer{Fd(::accept(listener_.get(), nullptr, nullptr))});
      peer.reading = Subscription::readable(loop_, peer.socket.get(), [this, &peer] { receive(peer); });
    });
  }

  [[nodiscard]] kube::Server address() const { return {false, "127.0.0.1", ntohs(address_.sin_port)}; }

 private:
  struct Peer {
    Fd socket;
    std::string request;
    std::deque<std::string> unsent;
    std::unique_ptr<Subscription> reading;
    std::unique_ptr<Subscription> writing;
  };

  void receive(Peer& peer) {
    char buffer[4096];
    const ssize_t count = ::read(peer.socket.get(), buffer, sizeof buffer);
    if (count <= 0) return peer.reading.reset();
    if (!peer.request.append(buffer, static_cast<std::size_t>(count)).ends_with("\r\n\r\n")) return;
    peer.unsent = {"HTTP/1.1 200 OK\r\nTransfer-Encoding: chunked\r\n\r\n"};
    const bool is_watch = std::exchange(peer.request, "").contains("?watch=true");
    for (const std::string_view piece : is_watch ? pieces_ : std::vector{std::exchange(page_, kLastPage)}) {
      if (!piece.empty()) peer.unsent.push_back(fmt::format("{:x}\r\n{}\r\n", piece.size(), piece));
    }
    if (!is_watch) peer.unsent.emplace_back("0\r\n\r\n");
    peer.writing = Subscription::writable(loop_, peer.socket.get(), [&peer] {
      ::send(peer.socket.get(), peer.unsent.front().data(), peer.unsent.front().size(), MSG_NOSIGNAL);
      peer.unsent.pop_front();
      if (peer.unsent.empty()) peer.writing.reset();
    });
  }

  static constexpr std::string_view kLastPage = R"({"metadata":{"resourceVersion":"1"},"items":[]})";

  EventLoop& loop_;
  std::string_view page_;
  std::vector<std::string_view> pieces_;
  sockaddr_in address_{.sin_family = AF_INET, .sin_addr = {htonl(INADDR_LOOPBACK)}};
  Fd listener_;
  std::unique_ptr<Subscription> accepting_;
  std::list<Peer> peers_;
};

// All that the handlers hear until the watch first fails.
std::string hear(std::string_view page, std::vector<std::string_view> pieces) {
  pieces.emplace_back("\nthis ends any watch\n");
  EventLoop loop;
  std::optional<ScriptedServer> server(std::in_place, loop, page, std::move(pieces));
  const auto client = must(kube::Client::connect(loop, {.server = server->address()}, 1000));
  std::string heard;
  const auto note = [&](std::string_view what) {
    return [&heard, what](const Tree& object) {
      require(!object["metadata"]["uid"].text.empty(), "each object has a UID");
      heard.append(what).append(to_json_line(object));
    };
  };
  const kube::Watch watch(loop, *client, {.path = "/api/v1/pods", .resource = "pods", .mask = pod_mask()},
                          {.changed = note("changed"), .deleted = note("deleted"), .health_changed = [&] {
                             if (watch.problem()) loop.stop();
                           }});
  loop.run();
  server.reset();
  require_printable(*watch.problem());
  return heard + *watch.problem();
}

}  // namespace

// The first line is a list's page, and the rest are events.
void fuzz_watch(std::string_view input) {
  const std::string_view page = input.substr(0, input.find('\n'));
  const std::string_view events = input.substr(page.size());
  require_same(hear(page, pieces_of(events)), hear(page, {events}), "a watch in pieces is as the whole");
}

}  // namespace sublet::fuzz
