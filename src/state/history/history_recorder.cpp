#include "state/history/history_recorder.h"

#include "base/log.h"

namespace sublet::agent {
namespace {

constexpr Duration kBetweenForecasts = 5min;

template <class Quantity>
UseSample sample_of(const Snapshot& snapshot, std::optional<Quantity> Usage::* use,
                    std::optional<Quantity> Resources::* amount, MemoryScope scope, Quantity total) {
  Quantity services;
  Quantity batch;
  Quantity service_requests;
  Quantity batch_requests;
  for (const Pod& pod : snapshot.pods) {
    if (!pod.lies_under(scope)) continue;
    (pod.is_batch() ? batch : services) += (pod.usage.*use).value_or(Quantity{});
    if (!pod.is_batch()) service_requests += (pod.reserved.*amount).value_or(Quantity{});
    if (pod.is_batch() && !pod.deleting) batch_requests += (pod.lent.requests.*amount).value_or(Quantity{});
  }
  return {.service_requests = service_requests.count,
          .batch_requests = batch_requests.count,
          .system = at_least_zero(total - services - batch).count,
          .services = services.count,
          .batch = batch.count};
}

}  // namespace

LendingState HistoryRecorder::recall(const StateDir& state) {
  auto opened = HistoryStore::open(HistoryStore::path_in(state.path()));
  if (!opened) {
    const bool blames_the_disk = opened.error().code == Database::kUnwritable;
    log::warning("{}; until {}, no history is kept and each restart begins the forecast anew", opened.error().message,
                 blames_the_disk ? "the agent starts on a disk that it can write" : "that file is removed");
    return {};
  }
  store_ = std::move(*opened);
  path_ = HistoryStore::path_in(state.path());
  state_worker_.also_repair([this] { std::ignore = repair(); });  // The next write says why it cannot be repaired.
  auto learnt = store_->load({Clock::now(), unix_milliseconds()});
  if (!learnt) log::warning("{}; the forecast begins anew", learnt.error().message);
  return std::move(learnt).value_or(LendingState{});
}

Result<> HistoryRecorder::repair() {
  if (const auto damage = store_ ? store_->damage() : std::nullopt) {
    log::warning("{}; the history goes on from what is left of it", damage->message);
    store_.reset();
  }
  if (store_) return {};
  ASSIGN_OR_RETURN(store_, HistoryStore::reopen(path_));
  return {};
}

// A minute has the mean of CPU use, and memory use as it was when all but batch used most.
void HistoryRecorder::note(const Snapshot& snapshot, const LendingState& learnt) {
  if (path_.empty()) return;
  const Node& node = snapshot.node;
  if (node.cpu_used && std::exchange(cpu_sampled_at_, snapshot.cpu_sampled_at) != snapshot.cpu_sampled_at) {
    UseSample cpu = sample_of(snapshot, &Usage::cpu, &Resources::cpu, MemoryScope::machine, *node.cpu_used);
    cpu.capacity = node.cpu_capacity.count;
    cpu.set_aside = node.cpu_reserved.count;
    for (const auto use : {&UseSample::system, &UseSample::services, &UseSample::batch}) {
      cpu.*use += minute_.cpu.value_or(UseSample{}).*use;
    }
    minute_.cpu = cpu;
    ++cpu_samples_;
  }
  if (const MemoryBound& bound = node.memory.back(); bound.used) {
    UseSample memory = sample_of(snapshot, &Usage::memory, &Resources::memory, bound.scope, *bound.used);
    memory.capacity = bound.capacity.count;
    memory.set_aside = bound.reserved.count;
    if (!minute_.memory || memory.system + memory.services >= minute_.memory->system + minute_.memory->services) {
      minute_.memory = memory;
    }
  }

  const bool due = sampled_at_ ? snapshot.now - *sampled_at_ >= HistoryStore::kSamplePeriod : minute_.cpu.has_value();
  if (!due || writing_) return;
  sampled_at_ = snapshot.now;
  NodeSample sample = std::exchange(minute_, {});
  sample.unix_seconds = unix_milliseconds() / 1000;
  for (const auto use : {&UseSample::system, &UseSample::services, &UseSample::batch}) {
    if (sample.cpu) *sample.cpu.*use /= cpu_samples_;
  }
  cpu_samples_ = 0;
  const bool with_forecast = !stored_at_ || snapshot.now - *stored_at_ >= kBetweenForecasts;
  if (with_forecast) stored_at_ = snapshot.now;
  write(sample, with_forecast ? std::optional(learnt) : std::nullopt);
}

void HistoryRecorder::store(const LendingState& learnt) {
  if (!path_.empty()) write(std::nullopt, learnt);
}

void HistoryRecorder::write(std::optional<NodeSample> sample, std::optional<LendingState> learnt) {
  writing_ = true;
  state_worker_.post(
      [this, sample, learnt = std::move(learnt)](StateStore&) -> Result<> {
        RETURN_IF_FAILED(repair());
        if (learnt) RETURN_IF_FAILED(store_->save(*learnt, {Clock::now(), unix_milliseconds()}));
        return sample ? store_->append(*sample) : Result<>{};
      },
      [this](const Result<>& written) {
        if (!written && !failing_) log::warning("history is not being kept: {}", written.error().message);
        failing_ = !written;
        writing_ = false;
      });
}

}  // namespace sublet::agent
