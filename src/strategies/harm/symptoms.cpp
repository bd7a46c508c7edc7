#include "strategies/harm/symptoms.h"

#include <algorithm>
#include <cmath>
#include <utility>

namespace sublet::strategies {
namespace {

// A service that loses 1% of its time has about that share of its requests delayed, which is where its p99 lies.
constexpr double kToleratedStall = 0.01;
constexpr double kToleratedInterrupts = 0.015;  // The kernel counts them in ticks of 10 ms.
constexpr double kToleratedDiskSeconds = 0.001;
constexpr double kUsualRise = 0.25;
constexpr double kUsualSwings = 2;
constexpr int kBaselineMemory = 16;  // Samples, as are the next two.
constexpr int kOverallMemory = 64;
constexpr double kSwingMemory = 32;
// A busy build starts under 100 a second on each CPU. The kernel's locks are shared, so a large node bears less on
// each.
constexpr std::int64_t kStormPerCpu = 400;
constexpr std::int64_t kStormOfLargeNode = 8000;
constexpr Millicores kBusyService = 10_mcpu;

double as_share(BasisPoints share) { return static_cast<double>(share.count) / static_cast<double>((100_pct).count); }

double in_seconds(Duration duration) { return std::chrono::duration<double>(duration).count(); }

bool some_service(const Snapshot& snapshot, const auto& holds) {
  return std::ranges::any_of(snapshot.pods, [&](const Pod& pod) { return !pod.is_batch() && holds(pod); });
}

bool is_busy(const Pod& pod) { return pod.usage.cpu >= kBusyService; }

// What the whole node suffers matters only while some service has work to do.
void add_for_node(std::vector<Reading>& readings, const Snapshot& snapshot, Symptom symptom, double value) {
  if (!some_service(snapshot, [](const Pod&) { return true; })) return;
  readings.push_back({{symptom, ""}, some_service(snapshot, is_busy) ? value : 0});
}

void add_latency(std::vector<Reading>& readings, const Pod& pod) {
  if (!pod.latency || !pod.latency->value) return;
  readings.push_back(
      {{Symptom::latency, pod.uid}, in_seconds(*pod.latency->value) / in_seconds(pod.latency->target), &pod});
}

bool may_use(const Pod& pod, const Disk* disk) {
  return disk == nullptr || pod.usage.disks.empty() ||
         std::ranges::count(pod.usage.disks, disk->device, &DiskUse::device) > 0;
}

// Batch's own large requests count in a disk's latency, so that stands in only where no stall is reported.
void add_disk_latency(std::vector<Reading>& readings, const Snapshot& snapshot, const Disk& disk) {
  const auto is_blind = [&](const Pod& pod) { return is_busy(pod) && !pod.usage.io_stall && may_use(pod, &disk); };
  if (!disk.latency || !some_service(snapshot, is_blind)) return;
  readings.push_back({{Symptom::disk_latency, to_string(disk.device)}, in_seconds(*disk.latency), nullptr, &disk});
}

}  // namespace

Duration Reading::lag() const { return key.first == Symptom::latency ? pod->latency->window : Duration{}; }

std::vector<Reading> disk_symptoms(const Snapshot& snapshot, const Disk* disk) {
  std::vector<Reading> readings;
  for (const Pod& pod : snapshot.pods) {
    if (pod.is_batch()) continue;
    const Usage& usage = pod.usage;
    if (usage.io_stall && may_use(pod, disk)) {
      readings.push_back({{Symptom::io_stall, pod.uid}, as_share(*usage.io_stall), &pod});
    }
    // The kernel's work for batch's I/O cannot always be interrupted, whatever batch's priority.
    if (usage.cpu_wait) readings.push_back({{Symptom::cpu_wait, pod.uid}, as_share(*usage.cpu_wait), &pod});
    add_latency(readings, pod);
  }
  const Node& node = snapshot.node;
  if (node.interrupts) add_for_node(readings, snapshot, Symptom::interrupts, as_share(*node.interrupts));
  for (const Disk& each : *node.disks) {
    if (disk == nullptr || disk == &each) add_disk_latency(readings, snapshot, each);
  }
  return readings;
}

std::vector<Reading> cpu_symptoms(const Snapshot& snapshot) {
  std::vector<Reading> readings;
  for (const Pod& pod : snapshot.pods) add_latency(readings, pod);
  if (const Node& node = snapshot.node; node.forks) {
    const std::int64_t by_cpus = node.cpu_capacity.count * kStormPerCpu / 1000;
    const std::int64_t storm = std::max(std::clamp(by_cpus, kStormPerCpu, kStormOfLargeNode), by_cpus / 2);
    add_for_node(readings, snapshot, Symptom::forks, static_cast<double>(*node.forks) / static_cast<double>(storm));
  }
  return readings;
}

bool has_target(Symptom symptom) { return symptom == Symptom::latency || symptom == Symptom::forks; }

double threshold(Symptom symptom, double blameless, double swing, std::size_t readings) {
  const double swings = kUsualSwings + std::log(static_cast<double>(readings));
  const double usual = blameless + std::max(blameless * kUsualRise, swing * swings);
  if (has_target(symptom)) return blameless <= 1 ? 1 : usual;
  if (symptom == Symptom::disk_latency) return usual + kToleratedDiskSeconds;
  return usual + (symptom == Symptom::interrupts ? kToleratedInterrupts : kToleratedStall);
}

Complaint complaint_of(const Reading& reading, const Node& node) {
  const Pod* pod = reading.pod;
  const auto text = [&]() -> std::string {
    switch (reading.key.first) {
      case Symptom::io_stall:
        return fmt::format("{} waited for a disk {} of the time", to_string(pod->name), *pod->usage.io_stall);
      case Symptom::cpu_wait:
        return fmt::format("{} waited for a CPU {} of the time", to_string(pod->name), *pod->usage.cpu_wait);
      case Symptom::latency:
        return fmt::format("{} took {}, over its target of {}", to_string(pod->name),
                           latency_text(*pod->latency->value), latency_text(pod->latency->target));
      case Symptom::interrupts:
        return fmt::format("interrupts and the hypervisor took {} of the CPUs", *node.interrupts);
      case Symptom::disk_latency:
        return fmt::format("a request to {} took {}", reading.disk->names.front(),
                           latency_text(*reading.disk->latency));
      case Symptom::forks: return fmt::format("{} processes and threads started in a second", *node.forks);
      case Symptom::refaults: break;
    }
    return {};
  };
  return {reading.key.first, pod != nullptr ? std::optional(pod->name) : std::nullopt, text()};
}

void learn(Baselines& baselines, const std::vector<Reading>& readings, bool batch_is_quiet) {
  Baselines present;
  for (const Reading& reading : readings) {
    auto known = baselines.extract(reading.key);
    Baseline& baseline =
        known ? present.insert(std::move(known)).position->second : present[reading.key] = {.last = reading.value};
    baseline.swing +=
        (std::abs(reading.value - std::exchange(baseline.last, reading.value)) - baseline.swing) / kSwingMemory;
    baseline.overall.add(reading.value, kOverallMemory);
    if (batch_is_quiet) {
      baseline.quiet.add(reading.value, kBaselineMemory);
    } else {
      baseline.quiet.level = std::min(baseline.quiet.level, baseline.overall.level);
    }
  }
  baselines = std::move(present);
}

}  // namespace sublet::strategies
