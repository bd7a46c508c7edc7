// Seeded nodes of mixed batch jobs on which memory grows, through the agent's own eviction manager. It compares the
// work that is lost with what other orders lose, and with the least that anybody who knew the future could. Fails
// unless sublet loses at most 1.2 times that least, and at most half of what each other order does.
//
// A node has 8 to 256 GiB and 5 to 60 jobs of one priority, whose sizes differ up to 50 times and whose ages run from a
// minute to six hours. Growth is from 1 MiB/s to 1 GiB/s. Work is the victims' CPU time. Koordinator's order is the
// most use first, and the kubelet's the most use beyond the request; both start at 90% and stop at 89%. The choice was
// not tuned on these seeds.
#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <random>
#include <stdexcept>

#include "flags.h"
#include "strategies/eviction/manager.h"

namespace sublet::strategies {
namespace {

// Sizes are in MiB, and times in seconds.
constexpr double kEvictAt = 0.90;
constexpr double kEvictTo = 0.89;
constexpr double kMoveBetweenRounds = 0.0025;
constexpr double kLongestBetweenRounds = 5;
constexpr double kForEver = 1e12;

// Memory that grows steadily from the start, until it has grown by `amount`.
struct Ramp {
  double rate = 0;
  double amount = 0;

  [[nodiscard]] double at(double time) const { return std::min(rate * time, amount); }
};

struct Job {
  double size;
  double request;
  double work;  // CPU seconds.
  Ramp ramp;
};

struct Scene {
  double capacity;
  double services;
  Ramp ramp;
  std::vector<Job> jobs;
};

struct Kind {
  const char* name;
  bool service_grows;
  bool job_grows;
  bool job_leaks;
};

constexpr Kind kKinds[] = {{"A service grows", true, false, false},
                           {"A job leaks", false, false, true},
                           {"Both", true, false, true},
                           {"A job grows, and stops", false, true, false}};

Scene draw(const Kind& kind, std::uint64_t seed) {
  std::mt19937_64 engine(seed);
  const auto between = [&](double least, double most) { return std::uniform_real_distribution(least, most)(engine); };
  const auto spread = [&](double least, double most) { return std::exp(between(std::log(least), std::log(most))); };
  Scene scene{.capacity = 1024 * spread(8, 256)};
  const double full = scene.capacity * between(0.6, 0.85);
  scene.services = full * between(0.3, 0.7);
  scene.jobs.resize(static_cast<std::size_t>(spread(5, 61)));
  double weights = 0;
  for (Job& job : scene.jobs) weights += job.size = spread(1, 50);
  for (Job& job : scene.jobs) {
    job.size *= (full - scene.services) / weights;
    job.request = job.size * between(0.7, 1.5);
    const double cores = job.size / 1024 / spread(1, 16);
    job.work = cores * spread(60, 6 * 3600);
  }
  const auto ramp = [&] {
    return Ramp{spread(1, 1024), scene.capacity * kEvictAt - full + (full - scene.services) * between(0.02, 0.8)};
  };
  if (kind.service_grows) scene.ramp = ramp();
  if (kind.job_grows) {
    Job& job = scene.jobs.front();
    job.ramp = ramp();
    job.request *= 1 + job.ramp.amount / job.size;  // Its owner sized it by its peak.
  }
  if (kind.job_leaks) scene.jobs.front().ramp = {spread(1, 1024), kForEver};
  return scene;
}

// Keeps the set that has the most work and fits at the end, in steps of 1/20,000 of the node. Rounding favours it.
double oracle(const Scene& scene) {
  const double step = scene.capacity / 20'000;
  const auto room = static_cast<std::size_t>((scene.capacity * kEvictAt - scene.services - scene.ramp.amount) / step);
  std::vector<double> kept(room + 1);
  double all = 0;
  for (const Job& job : scene.jobs) {
    all += job.work;
    const auto size = static_cast<std::size_t>((job.size + job.ramp.amount) / step);
    for (std::size_t left = room + 1; left-- > size;) kept[left] = std::max(kept[left], kept[left - size] + job.work);
  }
  return all - kept[room];
}

Bytes bytes_of(double mebibytes) { return {std::llround(mebibytes * 1048576)}; }

Duration duration_of(double seconds) { return std::chrono::round<Duration>(std::chrono::duration<double>(seconds)); }

using Choose = std::function<std::vector<PodName>(const Snapshot&)>;

// A victim frees its memory by the next round.
double work_lost(const Scene& scene, const Choose& choose) {
  Snapshot snapshot{.node = {.memory = {{.capacity = bytes_of(scene.capacity)}}}};
  for (const Job& job : scene.jobs) {
    const std::string name = fmt::format("{:02}", snapshot.pods.size());
    snapshot.pods.push_back({.name = {"jobs", name},
                             .uid = name,
                             .pod_class = PodClass::batch,
                             .lent = {.requests = {.memory = bytes_of(job.request)}},
                             .usage = {.cpu_time = duration_of(job.work)}});
  }
  const auto job_of = [&](const PodName& name) -> const Job& { return scene.jobs[std::stoul(name.name)]; };
  double lost = 0;
  for (double time = 0;;) {
    double used = scene.services + scene.ramp.at(time);
    double rate = scene.ramp.at(time) < scene.ramp.amount ? scene.ramp.rate : 0;
    for (Pod& pod : snapshot.pods) {
      const Job& job = job_of(pod.name);
      pod.usage.memory = bytes_of(job.size + job.ramp.at(time));
      used += job.size + job.ramp.at(time);
      if (job.ramp.at(time) < job.ramp.amount) rate += job.ramp.rate;
    }
    snapshot.now = Instant(1h) + duration_of(time);
    snapshot.node.memory.front().used = bytes_of(used);
    snapshot.node.memory.front().growth_per_second = bytes_of(rate);
    for (const PodName& victim : choose(snapshot)) {
      lost += job_of(victim).work;
      std::erase_if(snapshot.pods, [&](const Pod& pod) { return pod.name == victim; });
    }
    if (rate == 0) return lost;
    time += std::min(scene.capacity * kMoveBetweenRounds / rate, kLongestBetweenRounds);
  }
}

Choose as_sublet() {
  return [policy = Policy{}, state = EvictionState{}](const Snapshot& snapshot) mutable {
    std::vector<PodName> victims;
    for (const Eviction& each : plan_evictions(snapshot, policy, {}, state).evictions) victims.push_back(each.pod);
    return victims;
  };
}

// At sublet's threshold, and down to the same level.
Choose greatest_first(Bytes (*measure)(const Pod&)) {
  return [measure](const Snapshot& snapshot) {
    const MemoryBound& bound = snapshot.node.memory.front();
    const auto is_over = [&](Bytes use, double share) {
      return static_cast<double>(use.count) >= share * static_cast<double>(bound.capacity.count);
    };
    std::vector<PodName> victims;
    Bytes use = *bound.used;
    if (!is_over(use, kEvictAt)) return victims;
    std::vector<const Pod*> pods = snapshot.batch_pods();
    std::ranges::sort(pods, std::greater{}, [&](const Pod* pod) { return measure(*pod); });
    for (auto next = pods.begin(); next != pods.end() && is_over(use, kEvictTo); use -= *(*next++)->usage.memory) {
      victims.push_back((*next)->name);
    }
    return victims;
  };
}

// Each is a sum of shares of a node's work, so that large nodes do not drown the rest.
struct Losses {
  double oracle = 0;
  double sublet = 0;
  double koordinator = 0;
  double kubelet = 0;

  void add(const Losses& more) {
    oracle += more.oracle;
    sublet += more.sublet;
    koordinator += more.koordinator;
    kubelet += more.kubelet;
  }
  void print(const char* name) const {
    workload::announce(fmt::format("| {} | {:.2f} | {:.2f} | {:.2f} |", name, sublet / oracle, sublet / koordinator,
                                   sublet / kubelet));
  }
};

Losses losses_in(const Scene& scene) {
  double all = 0;
  for (const Job& job : scene.jobs) all += job.work;
  const auto use = [](const Pod& pod) { return *pod.usage.memory; };
  const auto overuse = [](const Pod& pod) { return *pod.usage.memory - *pod.lent.requests.memory; };
  return {oracle(scene) / all, work_lost(scene, as_sublet()) / all, work_lost(scene, greatest_first(use)) / all,
          work_lost(scene, greatest_first(overuse)) / all};
}

void run(workload::Flags& flags) {
  const std::uint64_t runs = flags.number("--runs", 1, 1'000'000).value_or(1000);
  const std::uint64_t first_seed = flags.number("--first-seed", 0, 1'000'000'000).value_or(0);
  flags.finish();
  fmt::print("| Trouble | Against the oracle | Against Koordinator's order | Against the kubelet's |\n");
  fmt::print("|---|--:|--:|--:|\n");
  Losses total;
  for (const Kind& kind : kKinds) {
    Losses losses;
    for (std::uint64_t seed = first_seed; seed < first_seed + runs; ++seed) losses.add(losses_in(draw(kind, seed)));
    losses.print(kind.name);
    total.add(losses);
  }
  total.print("All");
  if (total.sublet > 1.2 * total.oracle || 2 * total.sublet > std::min(total.koordinator, total.kubelet)) {
    throw std::runtime_error("a target is missed");
  }
}

}  // namespace
}  // namespace sublet::strategies

int main(int argc, char** argv) {
  return workload::run_main({argv, static_cast<std::size_t>(argc)}, "sublet-victims [--runs N] [--first-seed N]",
                            sublet::strategies::run);
}
