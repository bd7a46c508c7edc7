#include "controller/admission/webhook.h"

#include <sys/resource.h>

#include <algorithm>

namespace sublet::controller {
namespace {

constexpr Bytes kLongestReview = 2_MiB;  // etcd stores no object over 1.5 MiB.
// An API server makes a connection for each review that is under way, and has 600 requests in flight by default.
constexpr rlim_t kMostConnections = 2048;

// In the order of HttpServer::Loss.
constexpr std::array<std::pair<const char*, const char*>, 4> kLosses{{
    {"crowded", "there were too many connections or bytes at once"},
    {"slow", "the request took over 10 s"},
    {"unreadable", "the TLS handshake failed, or the request was too long, was not HTTP or broke off"},
    {"abandoned", "the caller had gone before the answer"},
}};

// Some runtimes give a soft limit of 1,024 files. Half are left for watches, lookups and connections that are closing.
int make_room_for_connections() {
  rlimit files{};
  ::getrlimit(RLIMIT_NOFILE, &files);
  files.rlim_cur = files.rlim_max;
  if (::setrlimit(RLIMIT_NOFILE, &files) != 0) ::getrlimit(RLIMIT_NOFILE, &files);
  return static_cast<int>(std::clamp<rlim_t>(files.rlim_cur / 2, 1, kMostConnections));
}

}  // namespace

Webhook::Webhook(EventLoop& loop, kube::Client& client, const ControllerOptions& options, const AdmissionRules& rules,
                 const Reports& reports, Borrowers& borrowers)
    : loop_(loop),
      options_(options),
      reports_(reports),
      caps_(loop, rules, borrowers),
      certificates_(loop, client, options),
      mutating_(loop, client, "mutatingwebhookconfigurations"),
      validating_(loop, client, "validatingwebhookconfigurations"),
      reviewer_(client, options.space, rules, caps_, borrowers, reports, unjudged_) {}

Result<> Webhook::start() {
  certified_ = certificates_.tend(false, "", "");
  if (options_.certificate_file && !certified_) return certified_;
  ASSIGN_OR_RETURN(const auto identity, certificates_.identity() ? certificates_.identity() : self_signed_identity());
  const auto refuse = [this](std::string_view) {
    return reviewer_.refuse(405, "POST an AdmissionReview to /mutate or /validate");
  };
  ASSIGN_OR_RETURN(server_, HttpServer::listen(loop_, *options_.webhook_listen, refuse, identity));
  server_->accept_posts(kLongestReview, make_room_for_connections(), std::bind_front(&Reviewer::review, &reviewer_),
                        [this](HttpServer::Loss loss) {
                          const auto& [reason, why] = kLosses.at(static_cast<std::size_t>(loss));
                          ++losses_[reason];
                          unjudged_.note(reason, why);
                        });
  return {};
}

std::string Webhook::registered_bundle() const {
  const std::string bundle = mutating_.bundle();
  return bundle == validating_.bundle() ? bundle : "";
}

void Webhook::tend(bool is_leading) {
  unjudged_.tend();
  caps_.tend();
  certified_ = certificates_.tend(is_leading, registered_bundle(), mutating_.uid());
  if (certificates_.identity()) server_->change_identity(certificates_.identity());
  if (!is_leading || reports_.problem()) return;
  std::vector<std::string> silent_nodes;
  for (const auto& [node, entry] : reports_.entries()) {
    if (entry.item.is_silent && entry.item.has_offer) silent_nodes.push_back(node);
  }
  mutating_.tend(certificates_.bundle());
  validating_.tend(certificates_.bundle(), silent_nodes);
}

bool Webhook::is_ready() const { return life_left(certificates_.identity()) > 0s; }

std::vector<std::string> Webhook::problems() const {
  std::vector<std::string> all;
  if (!certified_) all.push_back(certified_.error().message);
  if (life_left(certificates_.identity()) == 0s) all.emplace_back("the webhook has no valid certificate");
  if (!certificates_.bundle().empty() && registered_bundle().empty()) {
    all.emplace_back("the webhook's certificate is not registered");
  }
  for (const auto& problem : {mutating_.problem(), validating_.problem()}) {
    if (problem) all.push_back(*problem);
  }
  return all;
}

void Webhook::measure(MetricSet& metrics) const {
  reviewer_.measure(metrics);
  for (const auto& [reason, why] : kLosses) {
    metrics.add("sublet_controller_dropped_requests_total",
                static_cast<double>(losses_.contains(reason) ? losses_.at(reason) : 0), {{"reason", reason}});
  }
  metrics.add("sublet_controller_certificate_seconds_left",
              static_cast<double>(life_left(certificates_.identity()) / 1s));
}

}  // namespace sublet::controller
