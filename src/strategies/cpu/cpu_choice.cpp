#include "strategies/cpu/cpu_choice.h"

#include <algorithm>
#include <map>
#include <set>
#include <tuple>

namespace sublet::strategies {

CpuSet choose_cpus(const std::vector<Cpu>& cpus, const CpuSet& barred, std::int64_t count) {
  std::map<int, std::vector<Cpu>> cores;
  std::set<int> broken_cores;
  std::map<int, int> node_sizes;
  for (const Cpu& cpu : cpus) {
    if (barred.contains(cpu.id)) {
      broken_cores.insert(cpu.core);
    } else {
      cores[cpu.core].push_back(cpu);
      ++node_sizes[cpu.numa_node];
    }
  }

  std::map<std::pair<bool, int>, int> turns;  // How many whole cores, and broken ones, each node has offered.
  std::vector<std::tuple<bool, int, int, int, int>> ranking;
  for (const auto& [core, threads] : cores) {
    const bool broken = broken_cores.contains(core);
    const int node = threads.front().numa_node;
    const int turn = turns[{broken, node}]++;
    for (const Cpu& cpu : threads) ranking.emplace_back(broken, turn, -node_sizes[node], node, cpu.id);
  }
  std::ranges::sort(ranking);

  std::vector<int> chosen;
  for (const auto& [broken, turn, size, node, id] : ranking) {
    if (std::ssize(chosen) < count) chosen.push_back(id);
  }
  return CpuSet(std::move(chosen));
}

}  // namespace sublet::strategies
