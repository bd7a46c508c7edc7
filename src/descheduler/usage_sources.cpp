#include "descheduler/usage_sources.h"

#include "base/file.h"
#include "base/log.h"
#include "base/text.h"
#include "descheduler/readers/cluster_reader.h"
#include "kube/auth/config.h"
#include "kube/encoding.h"
#include "prom/query.h"
#include "syntax/stream/json_stream.h"

namespace sublet::descheduler {
namespace {

constexpr Duration kBetweenPolls = 5s;
constexpr Bytes kLargestMetricsList = 256_MiB;

Result<> read_metrics(const kube::Reply& reply, std::string_view resource,
                      const std::function<void(const cluster::Object&, const cluster::Use&)>& take) {
  if (!reply.ok()) return fail("{}", kube::explain(reply, "list", resource));
  Faults ignored;  // An item that cannot be read is one without metrics.
  return stream_json(reply.body, nullptr, resource, cluster_mask(), [&](const Tree& item, const Tree* list) {
    const Field field(item, resource, ignored);
    if (const auto use = read_measured_use(field); use && list != nullptr) take(read_identity(field, true), *use);
  });
}

Result<std::map<std::string, double>> read_query_result(const kube::Reply& reply) {
  ASSIGN_OR_RETURN(const auto samples, prom::read_samples(reply));
  std::map<std::string, double> values;
  for (const auto& [node, given] : samples) {
    const double value = given.value_or(-1);
    if (node.empty()) return fail("a sample has no instance label, which must be its node's name");
    if (value < 0 || value > 1) return fail("the value for {} is not from 0 to 1", quote(node));
    if (!values.emplace(node, value).second) return fail("there are two samples for {}", quote(node));
  }
  return values;
}

}  // namespace

UsageSources::UsageSources(EventLoop& loop, kube::Client& client, const Policy& policy)
    : loop_(loop),
      client_(client),
      policy_(policy),
      poll_(loop, [this] { poll_nodes([this] { poll_.fire_within(kBetweenPolls); }); }) {
  if (policy.needs.metrics_api && policy.running.interval > 0s) poll_.fire_within(kBetweenPolls);
  if (!policy.needs.queries.empty() && policy.prometheus->url.starts_with("http://"))
    log::warning("Prometheus is reached over plain HTTP, so no token is sent to it");
}

// Each step calls the next when its answer has come: nodes, pods, Prometheus' token, and each query.
void UsageSources::gather(Done done) {
  done_ = std::move(done);
  policy_.needs.metrics_api ? poll_nodes([this] { list_pods(); }) : connect_to_prometheus();
}

// Each sample moves a node's figure a tenth of the way. A node that is missing from one starts afresh.
void UsageSources::poll_nodes(Callback then) {
  client_.send(
      {.path = "/apis/metrics.k8s.io/v1beta1/nodes", .largest_reply = kLargestMetricsList},
      guard_.wrap([this, then = std::move(then)](const kube::Reply& reply) {
        const auto before = std::exchange(smoothed_, {});
        const Result<> read =
            read_metrics(reply, "nodes.metrics.k8s.io", [&](const cluster::Object& node, const cluster::Use& use) {
              const cluster::Use old = before.contains(node.name) ? before.at(node.name) : use;
              smoothed_[node.name] = {old.cpu + (use.cpu - old.cpu) / 10, old.memory + (use.memory - old.memory) / 10};
            });
        node_failure_ = read ? std::nullopt : std::optional(read.error().message);
        then();
      }));
}

void UsageSources::list_pods() {
  if (node_failure_) {
    failures_.push_back(*node_failure_);
    return connect_to_prometheus();
  }
  client_.send({.path = "/apis/metrics.k8s.io/v1beta1/pods", .timeout = 1min, .largest_reply = kLargestMetricsList},
               guard_.wrap([this](const kube::Reply& reply) {
                 const Result<> read = read_metrics(reply, "pods.metrics.k8s.io",
                                                    [&](const cluster::Object& pod, const cluster::Use& use) {
                                                      measured_.pods[pod.full_name()] = use;
                                                    });
                 if (read) measured_.nodes = smoothed_;
                 if (!read) failures_.push_back(read.error().message);
                 connect_to_prometheus();
               }));
}

// Anew for each cycle, since the token may have been changed.
void UsageSources::connect_to_prometheus() {
  prometheus_.reset();
  if (policy_.needs.queries.empty()) return query(0);
  const Prometheus& wanted = *policy_.prometheus;
  if (wanted.secret_name.empty()) {
    return connect_with(read_file(kube::ClientOptions().service_account_folder + "/token").value_or(""));
  }
  client_.send({.path = fmt::format("/api/v1/namespaces/{}/secrets/{}", wanted.secret_namespace, wanted.secret_name)},
               guard_.wrap([this](const kube::Reply& reply) {
                 const Tree secret = parse_json(reply.body).value_or(Tree());
                 const std::string token = kube::from_base64(secret["data"]["prometheusAuthToken"].text).value_or("");
                 if (!token.empty()) return connect_with(token);
                 failures_.push_back(reply.ok() ? "Prometheus' Secret has no prometheusAuthToken"
                                                : kube::explain(reply, "get", "secrets"));
                 query(0);
               }));
}

void UsageSources::connect_with(const std::string& token) {
  auto client = [&]() -> Result<std::unique_ptr<kube::Client>> {
    ASSIGN_OR_RETURN(const auto server, kube::parse_server(policy_.prometheus->url));
    kube::Config config{.server = server};
    if (server.tls) {
      config.token.data = trim(token);
      // In a pod, the cluster's authority is trusted beside the system's.
      const char* bundle = std::getenv("SSL_CERT_FILE");
      for (const std::string& file : {kube::ClientOptions().service_account_folder + "/ca.crt",
                                      std::string(bundle != nullptr ? bundle : "/etc/ssl/certs/ca-certificates.crt")}) {
        if (const auto pem = read_file(file)) config.authority.data += *pem + '\n';
      }
    }
    return kube::Client::connect(loop_, std::move(config), kube::ClientOptions().requests_per_second);
  }();
  if (client) prometheus_ = std::move(*client);
  if (!client) failures_.push_back(client.error().during("prometheus.url").message);
  query(0);
}

void UsageSources::query(std::size_t index) {
  if (!prometheus_ || index == policy_.needs.queries.size())
    return std::exchange(done_, {})(std::exchange(measured_, {}), std::exchange(failures_, {}));
  const std::string& expression = policy_.needs.queries[index];
  prometheus_->send({.path = prom::query_path(expression)}, [this, &expression, index](const kube::Reply& reply) {
    auto values = read_query_result(reply);
    if (values) measured_.queries[expression] = std::move(*values);
    if (!values) failures_.push_back(values.error().during("asking Prometheus for {}", quote(expression)).message);
    query(index + 1);
  });
}

}  // namespace sublet::descheduler
