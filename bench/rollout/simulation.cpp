// Seeded rollouts over noisy fleets, through the agent's own observer and the controller's own judgement.
// Fails unless, in every fleet, under 1% of the harmless ones are rolled back and over 99% of those that double memory
// stalls get no further than their first step.
//
// Each step lasts 10 minutes, with a sample every 30 s. Lost time is lognormal, and drifts for the fleet, the node and
// the pod. A pod has an eightfold spike every five hours, and one in fifty restarts six times an hour. The thresholds
// were chosen on seeds 0 to 499.
#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <random>
#include <stdexcept>
#include <utility>

#include "flags.h"
#include "rollout/observer.h"
#include "rollout/progress.h"

namespace sublet::rollout {
namespace {

constexpr Duration kSample = 30s;
constexpr Duration kHold = 10min;
constexpr Duration kPatience = 30min;  // For one step.
constexpr double kSamplesAnHour = 120;

struct Shape {
  const char* name;
  Unit by;
  int nodes;
  int pods_a_node;
  double lifetime_hours;
};

constexpr Shape kShapes[] = {{"200 pods", Unit::pods, 10, 20, 24},
                             {"1,000 pods", Unit::pods, 40, 25, 24},
                             {"1,000 pods that live an hour", Unit::pods, 40, 25, 1},
                             {"100 nodes of 10 pods", Unit::nodes, 100, 10, 24}};

class Luck {
 public:
  explicit Luck(std::uint64_t seed) : engine_(seed) {}

  double normal() { return normal_(engine_); }
  bool happens(double chance) { return static_cast<double>(engine_() >> 11U) * 0x1p-53 < chance; }
  // A wandering logarithm, whose deviation is `spread` and whose memory is about ten minutes.
  void drift(double& level, double spread) { level = 0.95 * level + 0.312 * spread * normal(); }

 private:
  std::mt19937_64 engine_;
  std::normal_distribution<double> normal_;
};

struct Service {
  std::array<double, kTimeSignals> usual{};  // In basis points. Many never lose any.
  double mood = 0;
  int spike_left = 0;
  double restarts_an_hour = 0;
};

struct Machine {
  std::string name;
  Observer observer;
  std::vector<Service> services;
  std::vector<Reading> readings;
  double mood = 0;
  bool has_withdrawn = false;
};

class Fleet {
 public:
  Fleet(const Shape& shape, std::uint64_t seed) : shape_(shape), luck_(seed) {
    for (int number = 0; number < shape.nodes; ++number) {
      const std::string name = fmt::format("node-{}", number);
      Machine& machine = machines_.emplace_back(name, Observer(name));
      for (int pod = 0; pod < shape.pods_a_node; ++pod) {
        start(machine.services.emplace_back(), machine.readings.emplace_back());
      }
    }
  }

  // `harm` multiplies the memory stalls of the pods that the trial holds.
  FleetEvidence live(const std::optional<Trial>& trial, double harm) {
    luck_.drift(mood_, 0.3);
    FleetEvidence evidence_of_fleet;
    for (Machine& machine : machines_) {
      if (trial) machine.observer.follow(std::array{Assignment{*trial}});
      luck_.drift(machine.mood, 0.2);
      for (std::size_t pod = 0; pod < machine.services.size(); ++pod) {
        Reading& reading = machine.readings[pod];
        if (luck_.happens(1 / shape_.lifetime_hours / kSamplesAnHour)) start(machine.services[pod], reading);
        const bool is_harmed = harm != 1 && trial && !machine.has_withdrawn &&
                               trial->draws(trial->by == Unit::pods ? reading.name : machine.name);
        sample(machine, machine.services[pod], reading, is_harmed ? harm : 1);
      }
      machine.observer.record(machine.readings, kSample);
      for (const Evidence& evidence : machine.observer.evidence()) {
        machine.has_withdrawn = !evidence.withdrawn.empty();
        evidence_of_fleet.add(*trial, machine.name, &evidence, false);
      }
    }
    return evidence_of_fleet;
  }

 private:
  void start(Service& service, Reading& reading) {
    const auto usual = [&](double chance, double median) {
      return luck_.happens(chance) ? median * std::exp(1.2 * luck_.normal()) : 0;
    };
    service = {
        {usual(0.4, 100), usual(1, 100), usual(0.6, 50)}, 0.3 * luck_.normal(), 0, luck_.happens(0.02) ? 6 : 0.01};
    reading.name = reading.uid = fmt::format("a/{}", ++started_);
  }

  void sample(Machine& machine, Service& service, Reading& reading, double harm) {
    luck_.drift(service.mood, 0.3);
    service.spike_left = luck_.happens(0.2 / kSamplesAnHour) ? 2 : std::max(service.spike_left - 1, 0);
    const double level = mood_ + machine.mood + service.mood + (service.spike_left > 0 ? std::log(8) : 0);
    // No service here states an objective.
    for (std::size_t signal = 0; signal < index_of(Signal::latency); ++signal) {
      double share = service.usual[signal] * (signal == index_of(Signal::memory_stall) ? harm : 1);
      if (share > 0) share *= std::exp(level + 0.5 * luck_.normal());
      reading.shares[signal] = std::min(BasisPoints{static_cast<std::int64_t>(share)}, 100_pct);
    }
    if (luck_.happens(service.restarts_an_hour / kSamplesAnHour)) {
      machine.observer.note(reading.uid, Signal::restarts);
      if (luck_.happens(0.3)) machine.observer.note(reading.uid, Signal::oom_kills, service.restarts_an_hour > 1);
    }
    if (luck_.happens(0.02 / kSamplesAnHour)) machine.observer.note(reading.uid, Signal::evictions);
  }

  Shape shape_;
  Luck luck_;
  std::vector<Machine> machines_;
  double mood_ = 0;
  std::int64_t started_ = 0;
};

// In percent.
struct Outcomes {
  double completed = 0;
  double rolled_back = 0;
  double waiting = 0;
  double past_first_step = 0;
};

Outcomes simulate(const Shape& shape, double harm, std::uint64_t first_seed, std::uint64_t runs) {
  const Rules rules{shape.by, {{10_pct, kHold}, {50_pct, kHold}}};
  const double each = 100.0 / static_cast<double>(runs);
  Outcomes outcomes;
  for (std::uint64_t seed = first_seed; seed < first_seed + runs; ++seed) {
    Fleet fleet(shape, seed);
    for (Duration lived{}; lived < kHold; lived += kSample) fleet.live(std::nullopt, 1);
    State state = follow_spec({}, {fmt::format("{:08x}", seed), "new", rules, true}, "");
    std::int64_t step = 1;
    for (Duration waited{}; state.canary && waited < kPatience; waited += kSample) {
      const FleetEvidence evidence_of_fleet = fleet.live(state.canary->trial, harm);
      state = follow_evidence(std::move(state), rules, evidence_of_fleet, "");
      if (state.canary && std::exchange(step, state.canary->step) != state.canary->step) waited = {};
    }
    (state.canary                     ? outcomes.waiting
     : state.phase == Phase::complete ? outcomes.completed
                                      : outcomes.rolled_back) += each;
    if (step > 1) outcomes.past_first_step += each;
  }
  return outcomes;
}

void run(workload::Flags& flags) {
  const std::uint64_t runs = flags.number("--runs", 1, 1'000'000).value_or(1000);
  const std::uint64_t first_seed = flags.number("--first-seed", 0, 1'000'000'000).value_or(0);
  flags.finish();
  fmt::print("| Fleet | Memory stalls | Completed | Rolled back | Still waiting | Past the first step |\n");
  fmt::print("|---|---|--:|--:|--:|--:|\n");
  bool is_met = true;
  for (const Shape& shape : kShapes) {
    for (const double harm : {1.0, 2.0}) {
      const Outcomes seen = simulate(shape, harm, first_seed, runs);
      workload::announce(fmt::format("| {} | {} | {:.1f}% | {:.1f}% | {:.1f}% | {:.1f}% |", shape.name,
                                     harm > 1 ? "doubled" : "the same", seen.completed, seen.rolled_back, seen.waiting,
                                     seen.past_first_step));
      // To wait for ever would meet both targets.
      is_met = is_met && (harm > 1 ? seen.past_first_step < 1 : seen.rolled_back < 1 && seen.completed > 50);
    }
  }
  if (!is_met) throw std::runtime_error("a target is missed");
}

}  // namespace
}  // namespace sublet::rollout

int main(int argc, char** argv) {
  return workload::run_main({argv, static_cast<std::size_t>(argc)}, "sublet-rollouts [--runs N] [--first-seed N]",
                            sublet::rollout::run);
}
