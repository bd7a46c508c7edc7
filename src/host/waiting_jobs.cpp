#include "host/waiting_jobs.h"

#include <algorithm>

#include "base/text.h"

namespace sublet::agent {
namespace {

constexpr Duration kTimeToComeBack = 1s;

}  // namespace

void WaitingJobs::start(bool has_inherited) {
  started_at_ = Clock::now();
  if (has_inherited) held_until_ = started_at_ + kTimeToComeBack;
}

bool WaitingJobs::take(Caller caller, const Tree& request, const Respond& respond) {
  const auto refuse = [&](const Error& error) {
    respond(std::unexpected(error));
    return false;
  };
  const auto launch = read_launch(request);
  if (!launch) return refuse(launch.error());
  if (std::ranges::count(jobs_, launch->name, [](const Job& job) { return job.launch.name; }) > 0) {
    return refuse({fmt::format("a workload named {} is already waiting; choose another --name", quote(launch->name))});
  }
  const auto age = request["ageMs"].integer();
  if (!age || launch->pod_class != PodClass::batch || !launch->resources.memory || launcher_.has_placed(*launch)) {
    launcher_.launch(caller, *launch, respond);
    return false;
  }
  if (const Result<> room = launcher_.make_room_for(*launch); !room) return refuse(room.error());
  if (jobs_.size() >= kMost && request["waitedMs"].is_null())
    return refuse({fmt::format("the limit of {} waiting jobs is reached", kMost)});

  const auto ago = [now = Clock::now()](std::int64_t milliseconds) {
    return now - 1ms * std::clamp<std::int64_t>(milliseconds, 0, 365 * 24h / 1ms);
  };
  const auto waited = request["waitedMs"].integer();
  if (waited) held_until_ = started_at_ + kTimeToComeBack;
  const Job job{caller, *launch, respond, ago(*age), ago(waited.value_or(0))};
  jobs_.insert(std::ranges::upper_bound(jobs_, job.arrived, {}, &Job::arrived), job);
  return true;
}

bool WaitingJobs::forget(Caller caller) {
  return std::erase_if(jobs_, [&](const Job& job) { return job.caller.connection == caller.connection; }) > 0;
}

void WaitingJobs::describe(Snapshot& snapshot) const {
  for (const auto& [name, memory] : launcher_.placing()) snapshot.queue.push_back({"", memory, true});
  if (held_for() > 0s) return;
  for (const Job& job : jobs_)
    snapshot.queue.push_back({job.launch.uid, *job.launch.resources.memory, false, Clock::now() - job.waiting_since});
}

void WaitingJobs::follow(const Plan& plan, bool is_in_force) {
  for (const Turn& turn : plan.turns) {
    const auto job = std::ranges::find(jobs_, turn.uid, [](const Job& each) -> auto& { return each.launch.uid; });
    if (job == jobs_.end()) continue;
    if (is_in_force && turn.kind == Turn::Kind::later) {
      if (std::exchange(job->reason, turn.reason).empty()) job->respond(Tree::map({{"waiting", turn.reason}}));
      continue;
    }
    const Job leaving = std::move(*job);
    jobs_.erase(job);
    if (is_in_force && turn.kind == Turn::Kind::never) {
      leaving.respond(fail("{}; ask for less, or give --now", turn.reason));
      continue;
    }
    usage_.note_wait(std::string(kLaunchedNamespace), Clock::now() - leaving.waiting_since);
    launcher_.launch(leaving.caller, leaving.launch, leaving.respond);
  }
}

Tree WaitingJobs::status() const {
  return list_of(jobs_, [](const Job& job) {
    return Tree::map({{"pod", to_string(PodName{std::string(kLaunchedNamespace), job.launch.name})},
                      {"pid", std::int64_t{job.caller.pid}},
                      {"memoryBytes", job.launch.resources.memory},
                      {"waitedSeconds", std::int64_t{(Clock::now() - job.waiting_since) / 1s}},
                      {"reason", job.reason}});
  });
}

}  // namespace sublet::agent
