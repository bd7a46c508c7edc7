// What one admission costs: against the brute-force search on 8 nodes, and on 34 and 64 nodes against 8.
// Exits with 1 if it misses a target, or if the two searches disagree.
//
// The pod has one container, with memory and huge pages. A time is that to admit and remove it, as the median of 15
// interleaved rounds. Sockets have four nodes, and on a fragmented machine three of those are nearly full.
#include <algorithm>
#include <chrono>
#include <random>

#include "brute_force.h"
#include "numa/manager.h"

namespace sublet::numa {
namespace {

constexpr const char* kPages = "hugepages-1Gi";
constexpr double kLeastGain = 100;
constexpr double kMostGrowth = 20;
constexpr int kRounds = 15;

struct Case {
  const char* name;
  Bytes memory;
  bool is_fragmented = false;
  bool prefers_closest = false;
};

constexpr Case kCases[] = {
    {"One node, empty machine", 20_GiB},
    {"Two nodes, empty machine", 90_GiB},
    {"Two nodes, the closest, empty machine", 90_GiB, false, true},
    {"One node, fragmented", 20_GiB, true},
    {"Two nodes, fragmented", 90_GiB, true},
    {"Two nodes, the closest, fragmented", 90_GiB, true, true},
};

// Four nodes to a socket. No two have quite the same memory, as on a real machine.
Machine machine_of(int count, std::uint32_t seed = 1) {
  std::mt19937 random(seed);
  Machine machine;
  for (int id = 0; id < count; ++id) {
    Node node{id,
              CpuSet({id}),
              {{std::string(kMemory), 64_GiB - 1_MiB * static_cast<std::int64_t>(random() % 256)}, {kPages, 8_GiB}}};
    for (int other = 0; other < count; ++other)
      node.distances.push_back(other == id ? 10 : other / 4 == id / 4 ? 12 : 32);
    machine.nodes.push_back(std::move(node));
  }
  return machine;
}

Claim claim_of(const std::string& uid, Bytes memory) {
  return {uid, {"shop", uid}, {{"app", Claim::Role::app, {{std::string(kMemory), memory}, {kPages, 2_GiB}}}}};
}

Settings settings_of(bool prefers_closest) { return {Binding::memory, Topology::best_effort, false, prefers_closest}; }

// Three nodes in four are nearly full, so that those left are in different sockets and the first comes late.
void fragment(auto& manager, int count) {
  for (int id = 0; id < count; ++id) manager.admit(claim_of(std::to_string(id), 50_GiB));
  for (int id = 3; id < count; id += 4) manager.remove(std::to_string(id));
}

// Microseconds to admit a pod and remove it again, over at least 5 ms.
double time_once(auto& manager, const Claim& claim) {
  const Instant began = Clock::now();
  int repeats = 0;
  for (int batch = 1; Clock::now() - began < 5ms; repeats += batch, batch *= 2) {
    for (int each = 0; each < batch; ++each) {
      manager.admit(claim);
      manager.remove(claim.uid);
    }
  }
  return std::chrono::duration<double, std::micro>(Clock::now() - began).count() / repeats;
}

double median_of(std::vector<double> times) {
  std::ranges::sort(times);
  return times[times.size() / 2];
}

bool measure(const Case& each) {
  const Claim claim = claim_of("new", each.memory);
  BruteForce brute(machine_of(8), settings_of(each.prefers_closest));
  if (each.is_fragmented) fragment(brute, 8);
  std::vector<Manager> managers;
  for (const int count : {8, 34, 64}) {
    managers.emplace_back(machine_of(count), settings_of(each.prefers_closest));
    if (each.is_fragmented) fragment(managers.back(), count);
  }
  std::array<std::vector<double>, 4> times;
  for (int round = 0; round < kRounds; ++round) {
    for (std::size_t at = 0; at < managers.size(); ++at) times.at(at).push_back(time_once(managers[at], claim));
    times[3].push_back(time_once(brute, claim));
  }
  const double small = median_of(times[0]);
  const double gain = median_of(times[3]) / small;
  const double growth[] = {median_of(times[1]) / small, median_of(times[2]) / small};
  fmt::print("| {} | {:.2f} | {:.0f} | {:.0f} | {:.1f} | {:.1f} |\n", each.name, small, median_of(times[3]), gain,
             growth[0], growth[1]);
  const bool agree = !brute.admit(claim) && brute.shares.at(claim.uid) == managers[0].admit(claim).shares;
  if (!agree) fmt::print("The two searches disagree.\n");
  return agree && gain >= kLeastGain && std::max(growth[0], growth[1]) <= kMostGrowth;
}

// Every width, on machines whose nodes differ in their huge pages.
void measure_wide_pods(int count, bool prefers_closest) {
  Machine machine = machine_of(count);
  for (Node& node : machine.nodes) node.totals[1].second = 4_GiB * (node.id % 3);
  Manager manager(machine, settings_of(prefers_closest));
  double slowest = 0;
  int exact = 0;
  for (int width = 3; width <= count; ++width) {
    Claim claim = claim_of("wide", 57_GiB * width);
    claim.parts[0].sizes[1].second = 3_GiB * width;
    slowest = std::max(slowest, time_once(manager, claim));
    const Placement& placement = manager.admit(claim);
    exact += placement.is_exact && !placement.refusal ? 1 : 0;
    manager.remove(claim.uid);
  }
  fmt::print("| {} | {} | {} of {} | {:.2f} |\n", count, prefers_closest ? "yes" : "no", exact, count - 2,
             slowest / 1000);
}

bool measure_all() {
  fmt::print(
      "| Pod | 8 nodes, µs | Brute force, µs | Times faster | 34 nodes / 8 | 64 nodes / 8 "
      "|\n|---|--:|--:|--:|--:|--:|\n");
  const bool met = std::ranges::count_if(kCases, measure) == std::ssize(kCases);
  fmt::print("\n| Nodes | Closest | Wide pods with a proven answer | Slowest, ms |\n|--:|---|--:|--:|\n");
  for (const int count : {16, 34, 64}) {
    for (const bool closest : {false, true}) measure_wide_pods(count, closest);
  }
  fmt::print("\n{}\n", met ? "Met" : "MISSED");
  return met;
}

}  // namespace
}  // namespace sublet::numa

int main() try { return sublet::numa::measure_all() ? 0 : 1; } catch (...) {
  return 2;
}
