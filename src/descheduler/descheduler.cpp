#include "descheduler/descheduler.h"

#include <malloc.h>

#include <cmath>
#include <csignal>

#include "base/http/http_server.h"
#include "base/http/metric_set.h"
#include "base/log.h"
#include "base/text.h"
#include "descheduler/cycle_run.h"
#include "descheduler/usage_sources.h"
#include "kube/leadership.h"

namespace sublet::descheduler {
namespace {

constexpr Duration kLongestStop = 10s;  // For events to be sent and the Lease to be handed back.

Duration between_evictions(const Running& running) {
  return std::chrono::duration_cast<Duration>(1.0s / running.evictions_per_second);
}

class Descheduler {
 public:
  Descheduler(EventLoop& loop, kube::Client& client, const Policy& policy, const DeschedulerOptions& options)
      : loop_(loop),
        client_(client),
        policy_(policy),
        options_(options),
        identity_(kube::unique_identity()),
        services_{loop,
                  policy,
                  {client, "sublet.io/descheduler", identity_, {between_evictions(policy.running) / 2, 200}},
                  {loop, client, services_.events},
                  {loop, client, policy, [this] { wake(); }},
                  Metrics(options.version),
                  [this] { return impediment(); },
                  {between_evictions(policy.running), policy.running.eviction_burst}},
        sources_(loop, client, policy),
        timer_(loop, [this] { begin(); }),
        stop_timer_(loop, [this] { await_stop(); }) {}

  Result<> start() {
    const Election& election = policy_.running.election;
    if (election.enabled) {
      leadership_.emplace(loop_, client_,
                          kube::Candidacy{election.space, election.name, identity_, election.lease,
                                          election.renew_deadline, election.retry_period},
                          [this] { wake(); });
    }
    if (!options_.address) return {};
    auto server =
        HttpServer::listen(loop_, *options_.address, std::bind_front(&Descheduler::answer, this), options_.identity);
    if (!server && runs_once()) {
      log::warning("{}", server.error().message);  // It may have been started by hand, beside one that runs on.
      return {};
    }
    RETURN_IF_FAILED(server);
    server_ = std::move(*server);
    return {};
  }

  void stop(Result<> with) {
    if (stop_by_) return;
    outcome = std::move(with);
    stop_by_ = Clock::now() + kLongestStop;
    await_stop();
  }

  Result<> outcome;

 private:
  [[nodiscard]] bool runs_once() const { return policy_.running.interval == 0s; }
  [[nodiscard]] bool is_leading() const { return !leadership_ || leadership_->is_leading(); }

  [[nodiscard]] std::optional<std::string> impediment() const {
    if (stop_by_) return "it was told to stop";
    if (!is_leading()) return "the Lease is no longer ours";
    if (const auto problems = services_.cache.problems(); !problems.empty()) return join(problems, "; ");
    return policy_.running.dry_run ? std::nullopt : services_.evictor.problem();
  }

  // A cycle that could not run when it was due runs as soon as it can.
  void wake() { timer_.fire_within(due_ - Clock::now()); }

  void begin() {
    if (is_busy_ || stop_by_) return;
    if (Clock::now() < due_) return wake();
    if (const auto why = impediment()) return pass_over(*why);
    is_busy_ = true;
    began_ = Clock::now();
    due_ = began_ + policy_.running.interval;
    sources_.gather([this](cluster::Measurements measured, std::vector<std::string> failures) {
      cluster::Snapshot snapshot = services_.cache.objects.snapshot(unix_milliseconds() / 1000);
      snapshot.measurements = std::move(measured);
      failures_ = std::move(failures);
      run_ = std::make_unique<CycleRun>(services_, std::move(snapshot), options_.explain, [this] { end(); });
    });
  }

  void pass_over(const std::string& why) {
    const bool has_failed = services_.cache.first_failure() || services_.evictor.problem();
    if (has_failed && runs_once())
      return stop(fail("nobody was evicted: {}", services_.cache.first_failure().value_or(why)));
    if (runs_once()) return;
    if (has_failed && is_leading() && Clock::now() >= complain_at_) {
      log::warning("no cycle can run: {}", why);
      services_.metrics.count_skipped_cycle();
      complain_at_ = Clock::now() + policy_.running.interval;
    }
    timer_.fire_within(policy_.running.interval);
  }

  void end() {
    const Result<> ended = conclude(*std::exchange(run_, nullptr));
    is_busy_ = false;
    services_.metrics.time_cycle(Clock::now() - began_);
    if (runs_once() || is_policy_wrong_) return stop(ended);
    has_run_ = true;
    if (!ended) log::write_lines(log::Level::warning, ended.error().message);
    ::malloc_trim(0);
    wake();
  }

  Result<> conclude(CycleRun& run) {
    if (!run.plan || run.cut_short) services_.metrics.count_skipped_cycle();
    is_policy_wrong_ = !run.plan && !has_run_;
    RETURN_IF_FAILED(run.plan);
    failures_.insert(failures_.end(), run.failures.begin(), run.failures.end());
    if (run.cut_short) failures_.push_back("the cycle was cut short: " + *run.cut_short);
    RETURN_IF_FAILED(options_.report(*run.plan));
    if (!failures_.empty()) return std::unexpected(Error{join(failures_, "\n")});
    return {};
  }

  // The Lease is kept until the last eviction has been answered.
  void await_stop() {
    if (run_ == nullptr && leadership_ && !std::exchange(is_resigning_, true)) {
      leadership_->resign([this] { has_resigned_ = true; });
    }
    const bool is_done = run_ == nullptr && !services_.events.has_unsent() && (!leadership_ || has_resigned_);
    is_done || Clock::now() >= *stop_by_ ? loop_.stop() : stop_timer_.fire_within(5ms);
  }

  [[nodiscard]] HttpServer::Page answer(std::string_view path) const {
    if (path == "/healthz") return {200, "ok\n"};
    if (path == "/metrics" && options_.serves_metrics) {
      return {200, services_.metrics.text(is_leading()), MetricSet::kContentType};
    }
    if (path != "/readyz") return {404, "try /metrics, /healthz or /readyz\n"};
    std::vector<std::string> problems = services_.cache.problems();
    if (leadership_ && leadership_->problem()) problems.push_back(*leadership_->problem());
    return readiness_page(problems.empty(), problems);
  }

  EventLoop& loop_;
  kube::Client& client_;
  const Policy& policy_;
  const DeschedulerOptions& options_;
  std::string identity_;
  Services services_;
  UsageSources sources_;
  std::optional<kube::Leadership> leadership_;
  std::unique_ptr<HttpServer> server_;
  std::unique_ptr<CycleRun> run_;
  Timer timer_;
  Timer stop_timer_;

  Instant due_;
  Instant began_;
  Instant complain_at_;
  std::optional<Instant> stop_by_;
  std::vector<std::string> failures_;  // Of the cycle in hand.
  bool is_busy_ = false;
  bool has_run_ = false;
  bool is_policy_wrong_ = false;
  bool is_resigning_ = false;
  bool has_resigned_ = false;
};

}  // namespace

Result<> run_descheduler(const Policy& policy, DeschedulerOptions options) {
  std::ignore = std::signal(SIGPIPE, SIG_IGN);
  // Pages of lists and events must keep up with evictions, which have a rate of their own.
  options.client.requests_per_second =
      std::max<std::int64_t>(50, 4 * std::llround(policy.running.evictions_per_second));
  EventLoop loop;
  ASSIGN_OR_RETURN(const auto client, kube::Client::create(loop, options.client));
  Descheduler descheduler(loop, *client, policy, options);
  const auto interrupt = [&] { descheduler.stop(policy.running.interval > 0s ? Result<>() : fail("interrupted")); };
  const auto on_term = Subscription::signal(loop, SIGTERM, interrupt);
  const auto on_interrupt = Subscription::signal(loop, SIGINT, interrupt);
  RETURN_IF_FAILED(descheduler.start());
  std::optional<log::InBackground> logging;
  if (policy.running.interval > 0s) {
    logging.emplace();
    log::info("descheduler started{}: every {}, API server {}", policy.running.dry_run ? " in dry run" : "",
              sublet::to_string(policy.running.interval), client->server());
  }
  loop.run();
  return descheduler.outcome;
}

}  // namespace sublet::descheduler
