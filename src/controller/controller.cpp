#include <algorithm>
#include <csignal>

#include "base/log.h"
#include "base/text.h"
#include "controller/admission/webhook.h"
#include "controller/batch/overflow.h"
#include "controller/batch/share_writer.h"
#include "controller/fleet/rollout_driver.h"
#include "controller/fleet/silence_guard.h"
#include "controller/usage/accounting.h"
#include "kube/leadership.h"

namespace sublet::controller {
namespace {

constexpr Duration kTick = 1s;
constexpr Duration kWorthLoggingAfter = 5s;  // Every watch starts with a problem.

class Controller {
 public:
  Controller(EventLoop& loop, kube::Client& client, const ControllerOptions& options)
      : loop_(loop),
        client_(client),
        options_(options),
        identity_(kube::unique_identity()),
        events_(client, "sublet.io/controller", identity_, {1s, 100}),
        leadership_(loop, client,
                    {options.space, kOwnName, identity_, options.lease, options.lease * 2 / 3, options.lease / 6},
                    [this] { timer_.fire_within(0s); }),
        policies_(
            loop, client, all_policies(),
            [](const Tree& object, const StoredPolicy*) { return read_stored_policy(object); },
            [this] { revision_.fire_within(0s); }),
        reports_(loop, client, all_reports(),
                 [this](const Tree& object, const Report* before) {
                   Report report = read_report(object, before);
                   accounting_.take(before, report);
                   return report;
                 }),
        borrowers_(loop, client, reports_),
        rules_(loop, client, policies_, options.reads_koordinator,
               [this] { borrowers_.room.set_weights(rules_.weights()); }),
        overflow_(client, identity_, rules_, borrowers_),
        shares_(client, options.space),
        accounting_(client, options.space, reports_, rules_, borrowers_),
        rollouts_(client, events_, policies_, reports_),
        silence_(client, events_, reports_),
        timer_(loop, [this] { tick(); }),
        revision_(loop, [this] { follow_policies(); }) {}

  Result<> start() {
    if (options_.webhook_listen) {
      RETURN_IF_FAILED(webhook_.emplace(loop_, client_, options_, rules_, reports_, borrowers_).start());
    }
    timer_.fire_within(kTick);
    if (!options_.listen) return {};
    ASSIGN_OR_RETURN(server_, HttpServer::listen(loop_, *options_.listen, std::bind_front(&Controller::answer, this)));
    return {};
  }

  void stop() {
    if (!std::exchange(is_stopping_, true)) leadership_.resign([this] { loop_.stop(); });
  }

 private:
  void follow_policies() {
    rules_.revise();
    if (leadership_.is_leading()) rollouts_.tend();
  }

  void tick() {
    timer_.fire_within(kTick);
    if (leadership_.is_leading()) rollouts_.tend();
    borrowers_.tend();
    overflow_.tend(leadership_.is_leading(), !reports_.problem());
    leadership_.is_leading() && borrowers_.is_whole() ? shares_.publish(borrowers_.room.over_their_share())
                                                      : shares_.stand_by();
    accounting_.tend(leadership_.is_leading());
    silence_.tend(leadership_.is_leading());
    if (webhook_) webhook_->tend(leadership_.is_leading());
    log_lasting_problems();
  }

  // The others log their own.
  [[nodiscard]] std::vector<std::string> quiet_problems() const {
    std::vector<std::string> all = webhook_ ? webhook_->problems() : std::vector<std::string>{};
    std::ranges::move(rules_.problems(), std::back_inserter(all));
    std::ranges::move(borrowers_.problems(), std::back_inserter(all));
    for (const auto& problem : {policies_.problem(), reports_.problem()}) {
      if (problem) all.push_back(*problem);
    }
    for (const auto& problem : {shares_.problem(), accounting_.problem()}) {
      if (problem && leadership_.is_leading()) all.push_back(*problem);
    }
    return all;
  }

  [[nodiscard]] std::vector<std::string> problems() const {
    std::vector<std::string> all = quiet_problems();
    if (leadership_.problem()) all.push_back(*leadership_.problem());
    if (overflow_.problem()) all.push_back(*overflow_.problem());
    if (!leadership_.is_leading()) return all;
    std::ranges::move(rollouts_.problems(), std::back_inserter(all));
    if (silence_.problem()) all.push_back(*silence_.problem());
    return all;
  }

  void log_lasting_problems() {
    std::map<std::string, std::int64_t> ticks;
    for (const std::string& problem : quiet_problems()) {
      ticks[problem] = problem_ticks_[problem] + 1;
      if (ticks[problem] == kWorthLoggingAfter / kTick) log::warning("{}", problem);
    }
    problem_ticks_ = std::move(ticks);
  }

  // A replica that has lost the API server can still answer from what it knows, so it stays ready.
  [[nodiscard]] HttpServer::Page answer(std::string_view path) const {
    if (path == "/healthz") return {200, "ok\n"};
    if (path == "/metrics") return {200, measure().text(), MetricSet::kContentType};
    if (path != "/readyz") return {404, "try /metrics, /healthz or /readyz\n"};
    const bool is_ready =
        rules_.is_whole() && reports_.is_whole() && borrowers_.is_whole() && (!webhook_ || webhook_->is_ready());
    return readiness_page(is_ready, problems());
  }

  [[nodiscard]] MetricSet measure() const {
    const auto number = [](auto count) { return static_cast<double>(count); };
    MetricSet metrics;
    metrics.add("sublet_build_info", 1, {{"version", options_.version}});
    metrics.add("sublet_controller_leading", leadership_.is_leading());
    metrics.add("sublet_controller_problems", number(problems().size()));
    for (const bool is_silent : {false, true}) {
      const auto count = std::ranges::count(reports_.entries(), is_silent,
                                            [](const auto& each) { return each.second.item.is_silent; });
      metrics.add("sublet_controller_nodes", number(count), {{"agent", is_silent ? "silent" : "heard"}});
    }
    for (int phase = 0; const char* name : {"complete", "progressing", "waiting", "paused", "rolled_back", "aborted"}) {
      const auto count = std::ranges::count(policies_.entries(), static_cast<rollout::Phase>(phase++),
                                            [](const auto& each) { return each.second.item.state.phase; });
      metrics.add("sublet_controller_policies", number(count), {{"phase", name}});
    }
    if (leadership_.is_leading()) accounting_.measure(metrics);
    client_.measure(metrics);
    if (webhook_) webhook_->measure(metrics);
    return metrics;
  }

  EventLoop& loop_;
  kube::Client& client_;
  const ControllerOptions& options_;
  std::string identity_;
  kube::Events events_;
  kube::Leadership leadership_;
  Policies policies_;
  Reports reports_;
  Borrowers borrowers_;
  AdmissionRules rules_;
  Overflow overflow_;
  ShareWriter shares_;
  Accounting accounting_;
  RolloutDriver rollouts_;
  SilenceGuard silence_;
  std::optional<Webhook> webhook_;
  std::unique_ptr<HttpServer> server_;
  Timer timer_;
  Timer revision_;
  std::map<std::string, std::int64_t> problem_ticks_;
  bool is_stopping_ = false;
};

}  // namespace

Result<> run_controller(ControllerOptions options) {
  std::ignore = std::signal(SIGPIPE, SIG_IGN);
  options.client.requests_per_second = 200;
  EventLoop loop;
  ASSIGN_OR_RETURN(const auto client, kube::Client::create(loop, options.client));
  Controller controller(loop, *client, options);
  const auto on_term = Subscription::signal(loop, SIGTERM, [&] { controller.stop(); });
  const auto on_interrupt = Subscription::signal(loop, SIGINT, [&] { controller.stop(); });
  RETURN_IF_FAILED(controller.start());
  const log::InBackground logging;
  log::info("controller started in {}: API server {}", options.space, client->server());
  loop.run();
  return {};
}

}  // namespace sublet::controller
