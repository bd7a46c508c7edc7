// An open-loop load on a server at 127.0.0.1: sends one command at seeded Poisson times, whether or not earlier
// ones have been answered. A request's time counts from when it was due, so a stall is charged to every request that
// it delays. With --spike, that many are due at each of those times. The command must have a one-line reply (an integer
// or a status). With --http PAGES, the one operand is an HTTP request, in which {} stands for a number below PAGES.
//
// Prints `loading` when the clock starts, then {"unanswered": N, "latenciesMicros": [...]} in the order sent. A request
// still unanswered at the deadline is listed with the time that it had waited by then. Those that were due in the
// first --skip milliseconds are not listed.
#include <arpa/inet.h>
#include <fmt/format.h>
#include <netinet/tcp.h>
#include <poll.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <chrono>
#include <functional>
#include <random>
#include <stdexcept>

#include "flags.h"

namespace workload {
namespace {

using Clock = std::chrono::steady_clock;
using std::chrono::nanoseconds;

constexpr std::chrono::seconds kWaitForStragglers{2};

// These two give the length of the reply that `text` starts with, once it is all there.
using Framing = std::optional<std::size_t> (*)(std::string_view text);

std::optional<std::size_t> redis_reply(std::string_view text) {
  const std::size_t end = text.find("\r\n");
  if (end == std::string_view::npos) return std::nullopt;
  if (text.starts_with(':') || text.starts_with('+')) return end + 2;
  throw std::runtime_error(fmt::format("the reply is not an integer or a status: {}", text.substr(0, end)));
}

std::optional<std::size_t> http_reply(std::string_view text) {
  constexpr std::string_view kLength = "Content-Length: ";
  const std::size_t end = text.find("\r\n\r\n");
  if (end == std::string_view::npos) return std::nullopt;
  const std::string head(text.substr(0, end));
  if (!head.starts_with("HTTP/1.1 200") || !head.contains(kLength)) throw std::runtime_error("bad reply: " + head);
  const std::size_t length = end + 4 + std::stoul(head.substr(head.find(kLength) + kLength.size()));
  return text.size() >= length ? std::optional(length) : std::nullopt;
}

// One pipelined connection that never blocks, so that a slow server cannot slow the load.
class Connection {
 public:
  Connection(std::uint16_t port, Framing framing)
      : socket_(::socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0)), framing_(framing) {
    if (socket_ < 0) throw_errno("opening a socket");
    const sockaddr_in address{
        .sin_family = AF_INET, .sin_port = htons(port), .sin_addr = {htonl(INADDR_LOOPBACK)}, .sin_zero = {}};
    if (::connect(socket_, reinterpret_cast<const sockaddr*>(&address), sizeof address) != 0) throw_errno("connecting");
    const int on = 1;
    if (::setsockopt(socket_, IPPROTO_TCP, TCP_NODELAY, &on, sizeof on) != 0) throw_errno("setting TCP_NODELAY");
  }
  Connection(const Connection&) = delete;
  Connection(Connection&&) = delete;
  Connection& operator=(const Connection&) = delete;
  Connection& operator=(Connection&&) = delete;
  ~Connection() { ::close(socket_); }

  void queue(std::string_view request) { unsent_ += request; }

  // Sends what is queued, waits up to `patience` for the server, and returns how many replies came.
  std::size_t exchange(nanoseconds patience) {
    send_queued();
    const auto whole = std::chrono::floor<std::chrono::seconds>(patience);
    const timespec timeout{.tv_sec = whole.count(), .tv_nsec = (patience - whole).count()};
    pollfd watch{.fd = socket_, .events = POLLIN, .revents = 0};
    if (!unsent_.empty()) watch.events = POLLIN | POLLOUT;
    const int ready = ::ppoll(&watch, 1, &timeout, nullptr);
    if (ready < 0 && errno != EINTR) throw_errno("waiting for the server");
    return ready > 0 ? receive_replies() : 0;
  }

 private:
  void send_queued() {
    if (unsent_.empty()) return;
    const ssize_t sent = ::send(socket_, unsent_.data(), unsent_.size(), MSG_DONTWAIT | MSG_NOSIGNAL);
    if (sent < 0 && errno != EAGAIN) throw_errno("sending");
    if (sent > 0) unsent_.erase(0, static_cast<std::size_t>(sent));
  }

  std::size_t receive_replies() {
    const ssize_t received = ::recv(socket_, chunk_.data(), chunk_.size(), MSG_DONTWAIT);
    if (received == 0) throw std::runtime_error("the server closed the connection");
    if (received < 0 && errno != EAGAIN) throw_errno("receiving");
    if (received > 0) unparsed_.append(chunk_.data(), static_cast<std::size_t>(received));

    std::size_t replies = 0;
    for (; const auto length = framing_(unparsed_); ++replies) unparsed_.erase(0, *length);
    return replies;
  }

  int socket_;
  Framing framing_;
  std::array<char, 1U << 17U> chunk_{};
  std::string unsent_;
  std::string unparsed_;
};

std::string encode_command(const std::vector<std::string>& words) {
  std::string request = fmt::format("*{}\r\n", words.size());
  for (const auto& word : words) request += fmt::format("${}\r\n{}\r\n", word.size(), word);
  return request;
}

std::vector<nanoseconds> poisson_arrivals(double per_second, nanoseconds length, std::uint64_t seed,
                                          std::size_t spike) {
  std::mt19937_64 random(seed);
  std::exponential_distribution<double> gap(per_second);
  std::vector<nanoseconds> arrivals;
  nanoseconds due{0};
  while (true) {
    due += std::chrono::round<nanoseconds>(std::chrono::duration<double>(gap(random)));
    if (due >= length) return arrivals;
    arrivals.insert(arrivals.end(), spike, due);
  }
}

// Returns when each request was answered, from the start. The list is short if `deadline` came first.
std::vector<nanoseconds> play(Connection& server, const std::function<std::string()>& request,
                              const std::vector<nanoseconds>& due, nanoseconds deadline) {
  std::vector<nanoseconds> answered;
  answered.reserve(due.size());
  std::size_t sent = 0;
  const auto start = Clock::now();
  for (nanoseconds now{0}; answered.size() < due.size() && now < deadline;) {
    for (; sent < due.size() && due[sent] <= now; ++sent) server.queue(request());
    const std::size_t replies = server.exchange((sent < due.size() ? due[sent] : deadline) - now);
    now = Clock::now() - start;
    if (answered.size() + replies > sent) throw std::runtime_error("the server sent more replies than requests");
    answered.insert(answered.end(), replies, now);
  }
  return answered;
}

void load(Flags& flags) {
  const auto port = static_cast<std::uint16_t>(flags.required_number("--port", 1, 65'535));
  const auto rate = static_cast<double>(flags.required_number("--rate", 1, 100'000));
  const std::chrono::milliseconds length(flags.required_number("--milliseconds", 1, 600'000));
  const std::uint64_t seed = flags.number("--seed", 0, UINT64_MAX).value_or(1);
  const std::uint64_t spike = flags.number("--spike", 1, 10'000).value_or(1);
  const std::chrono::milliseconds skipped(flags.number("--skip", 0, 600'000).value_or(0));
  const auto pages = flags.number("--http", 1, UINT32_MAX);
  flags.finish();
  if (flags.operands().empty()) throw std::invalid_argument("a command is required after --");

  // The default slack of 50 microseconds would be added to most requests.
  if (::prctl(PR_SET_TIMERSLACK, 1UL) != 0) throw_errno("setting the timer slack");
  const auto due = poisson_arrivals(rate, length, seed, spike);
  const nanoseconds deadline = length + kWaitForStragglers;
  Connection server(port, pages ? http_reply : redis_reply);
  const std::string command = pages ? flags.operands().front() : encode_command(flags.operands());
  std::mt19937_64 random(seed);
  const auto request = [&] {
    const std::size_t gap = pages ? command.find("{}") : std::string::npos;
    return gap == std::string::npos ? command : std::string(command).replace(gap, 2, std::to_string(random() % *pages));
  };
  announce("loading");
  auto answered = play(server, request, due, deadline);

  const std::size_t unanswered = due.size() - answered.size();
  answered.resize(due.size(), deadline);
  std::vector<std::int64_t> micros(due.size());
  std::ranges::transform(answered, due, micros.begin(), [](nanoseconds end, nanoseconds start) {
    return std::chrono::round<std::chrono::microseconds>(end - start).count();
  });
  micros.erase(micros.begin(), micros.begin() + (std::ranges::lower_bound(due, skipped) - due.begin()));
  announce(fmt::format(R"({{"unanswered": {}, "latenciesMicros": [{}]}})", unanswered, fmt::join(micros, ",")));
}

}  // namespace
}  // namespace workload

int main(int argc, char** argv) {
  return workload::run_main(
      {argv, static_cast<std::size_t>(argc)},
      "sublet-redis-load --port N --rate PER_SECOND --milliseconds N [--seed N] [--spike N] [--skip N] "
      "[--http PAGES] -- COMMAND...",
      workload::load);
}
