#include "offline/batch_load.h"

#include <algorithm>

namespace sublet::offline {
namespace {

constexpr std::int64_t kMostJobs = 100;

Pod batch_pod(const std::string& name, const Resources& requests, const Resources& use) {
  return {.name = {"batch", name},
          .uid = name,
          .pod_class = PodClass::batch,
          .lent = {requests},
          .usage = {.cpu = use.cpu, .memory = use.memory},
          .qos_class = QosClass::best_effort,
          .hints = {.qos_label = KoordinatorQos::batch, .qos_annotation = KoordinatorQos::batch}};
}

template <class Quantity>
void add(std::optional<Quantity>& sum, std::optional<Quantity> more) {
  if (more) sum = sum.value_or(Quantity{}) + *more;
}

Resources divided(Resources whole, std::int64_t parts) {
  if (whole.cpu) whole.cpu = *whole.cpu / parts;
  if (whole.memory) whole.memory = *whole.memory / parts;
  return whole;
}

template <class Quantity>
std::int64_t jobs_in(std::optional<Quantity> amount, std::optional<Quantity> capacity) {
  if (!amount || capacity <= Quantity{}) return 0;
  return std::min(scale(amount->count, BatchLoad::kJobsInANode, capacity->count), kMostJobs);
}

}  // namespace

BatchLoad::Job BatchLoad::new_job(Instant starts_at, Resources requests) {
  return {fmt::format("job-{:09}", ++made_), starts_at, requests};
}

std::vector<Pod> BatchLoad::recorded_pods(const Trace& trace, const Trace::Step& step, Instant now) {
  Resources use;
  Resources requests;
  for (const Trace::Reading& reading : step.readings) {
    if (trace.workloads[reading.workload].pod_class != PodClass::batch) continue;
    add(use.cpu, reading.use.cpu);
    add(use.memory, reading.use.memory);
    add(requests.cpu, reading.requests.cpu);
    add(requests.memory, reading.requests.memory);
  }
  const Resources size{std::max(use.cpu, requests.cpu), std::max(use.memory, requests.memory)};
  if (size.cpu <= Millicores{} && size.memory <= Bytes{}) return {};
  const std::int64_t parts =
      std::max({jobs_in(size.cpu, step.capacity.cpu), jobs_in(size.memory, step.capacity.memory), std::int64_t{1}});
  while (std::ssize(jobs_) < parts) jobs_.push_back(new_job(now));
  std::vector<Pod> pods;
  for (auto job = jobs_.begin(); job != jobs_.begin() + parts; ++job) {
    if (job->starts_at <= now) pods.push_back(batch_pod(job->name, divided(requests, parts), divided(use, parts)));
  }
  std::ranges::sort(pods, {}, &Pod::name);
  return pods;
}

std::vector<Pod> BatchLoad::pods(const Trace& trace, const Trace::Step& step, Instant now) {
  if (source_ == BatchSource::recorded) return recorded_pods(trace, step, now);
  finished_ += static_cast<std::int64_t>(
      std::erase_if(jobs_, [&](const Job& job) { return now - job.starts_at > job_length_; }));
  std::vector<Pod> pods;
  pods.reserve(jobs_.size());
  for (const Job& job : jobs_) pods.push_back(batch_pod(job.name, job.requests, job.requests));
  return pods;
}

void BatchLoad::follow(const Plan& plan, const Trace::Step& step, Instant now) {
  for (const Eviction& eviction : plan.evictions) {
    const auto victim = std::ranges::find(jobs_, eviction.pod.name, &Job::name);
    if (victim == jobs_.end()) continue;
    if (source_ == BatchSource::recorded) *victim = new_job(now + job_length_);
    if (source_ == BatchSource::fill) jobs_.erase(victim);
  }
  if (source_ != BatchSource::fill || !plan.evictions.empty()) return;

  // A job asks for each resource that the trace has. Nothing new is lent while one of them is unknown.
  const Resources size = divided(step.capacity, kJobsInANode);
  if ((size.cpu && !plan.lendable.at_most.cpu) || (size.memory && !plan.lendable.at_most.memory)) return;
  Resources held = size;
  for (const Job& job : jobs_) {
    add(held.cpu, job.requests.cpu);
    add(held.memory, job.requests.memory);
  }
  const Resources& offered = plan.offer.amounts[NameSet::batch];
  while (size != Resources{} && std::ssize(jobs_) < kMostJobs && (!size.cpu || held.cpu <= offered.cpu) &&
         (!size.memory || held.memory <= offered.memory)) {
    jobs_.push_back(new_job(now, size));
    add(held.cpu, size.cpu);
    add(held.memory, size.memory);
  }
}

}  // namespace sublet::offline
