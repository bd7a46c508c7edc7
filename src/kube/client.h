#pragma once

#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <string>

#include "base/error.h"
#include "base/event_loop.h"
#include "base/http/metric_set.h"
#include "base/units.h"

namespace sublet::kube {

struct Config;

// With neither: $KUBECONFIG, then the pod's service account, then ~/.kube/config.
struct ClientOptions {
  std::optional<std::string> kubeconfig;
  std::optional<std::string> context;
  std::int64_t requests_per_second = 10;  // After a burst of twice as many.
  std::string service_account_folder = "/var/run/secrets/kubernetes.io/serviceaccount";
};

struct Request {
  std::string method = "GET";
  std::string path;  // With its query, escaped.
  std::string body;
  std::string content_type = "application/json";
  Duration timeout = 30s;            // For all of it, waiting and retries included.
  bool urgent = false;               // Goes past the rate limit, and a 429 is not retried. It gets a new connection,
  bool on_spare_connection = false;  // unless another request of this kind has just left one.
  Bytes largest_reply = 16_MiB;
  std::string accept = "application/json";
  std::string header;  // One more, as "Name: value".
};

struct Reply {
  int status = 0;  // 0 when no answer came.
  std::string body;
  std::string failure;  // Why none came.
  std::optional<Duration> retry_after;
  bool too_large = false;  // That is the failure.

  [[nodiscard]] bool ok() const { return status >= 200 && status < 300; }
  // For people: the failure, or the server's own message. Printable and short.
  [[nodiscard]] std::string message() const;
};

// For a reply that is read a line at a time, as it comes.
struct Stream {
  Duration lifetime{};  // Takes the place of the request's timeout once the server has agreed.
  Callback opened;
  std::function<void(std::string_view)> line;
};

// Talks to one API server from the loop, and never blocks it.
class Client {
 public:
  // Fails on bad configuration, and not because the server is away.
  static Result<std::unique_ptr<Client>> create(EventLoop& loop, const ClientOptions& options);
  // For a server that no kubeconfig names.
  static Result<std::unique_ptr<Client>> connect(EventLoop& loop, Config config, std::int64_t requests_per_second);
  virtual ~Client() = default;

  // `done` is called later, on the loop, exactly once, unless the client is destroyed first.
  virtual void send(Request request, std::function<void(const Reply&)> done) = 0;

  // The same, but the body of a 200 goes to `lines`. After cancel(), nothing more is called.
  using Ticket = std::uint64_t;
  virtual Ticket stream(Request request, Stream lines, std::function<void(const Reply&)> done) = 0;
  virtual void cancel(Ticket ticket) = 0;

  [[nodiscard]] virtual const std::string& server() const = 0;
  // How many requests have gone out, by method and status.
  using Counts = std::map<std::pair<std::string, int>, std::int64_t>;
  [[nodiscard]] virtual const Counts& counts() const = 0;
  // Adds those to a scrape.
  void measure(MetricSet& metrics) const;
};

// Why `reply` is not a success, naming the verb and the resource: "no permission to list pods: ...".
std::string explain(const Reply& reply, std::string_view verb, std::string_view resource);

}  // namespace sublet::kube
