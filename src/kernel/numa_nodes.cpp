#include "kernel/numa_nodes.h"

#include <algorithm>

#include "base/file.h"
#include "base/text.h"

namespace sublet::kernel {
namespace {

// From a line like "Node 0 MemFree:   1024 kB".
Result<Bytes> sum_in_meminfo(const std::string& path, std::initializer_list<std::string_view> keys) {
  ASSIGN_OR_RETURN(const auto text, read_file(path));
  Bytes sum;
  std::size_t found = 0;
  for (const std::string_view line : split(text, '\n')) {
    const std::vector<std::string_view> words = split(line, ' ');
    const auto kibibytes =
        words.size() > 3 && std::ranges::count(keys, words[2]) > 0 ? parse_integer(words[3]) : std::nullopt;
    if (!kibibytes) continue;
    sum += 1_KiB * *kibibytes;
    ++found;
  }
  if (found != keys.size()) return fail("{} lacks {} or its like", path, *keys.begin());
  return sum;
}

Result<numa::Node> read_numa_node(int id, const std::string& folder) {
  ASSIGN_OR_RETURN(const auto total, sum_in_meminfo(folder + "/meminfo", {"MemTotal:"}));
  numa::Node node{id,
                  parse_cpu_set(read_file(folder + "/cpulist").value_or("")).value_or(CpuSet{}),
                  {{std::string(numa::kMemory), total}}};
  // They are named like "hugepages-2048kB".
  for (const auto& [name, is_folder] : list_directory(folder + "/hugepages").value_or(std::vector<DirectoryEntry>{})) {
    if (!name.starts_with(numa::kHugePages) || !name.ends_with("kB")) continue;
    const auto size = parse_integer(name.substr(numa::kHugePages.size(), name.size() - numa::kHugePages.size() - 2));
    ASSIGN_OR_RETURN(const auto count, read_file(fmt::format("{}/hugepages/{}/nr_hugepages", folder, name)));
    const Bytes page = 1_KiB * size.value_or(0);
    node.totals.emplace_back(numa::huge_page_type(page), page * parse_integer(trim(count)).value_or(0));
  }
  const std::string distances = read_file(folder + "/distance").value_or("");
  for (const std::string_view word : split(trim(distances), ' ')) {
    node.distances.push_back(static_cast<int>(parse_integer(word).value_or(0)));
  }
  return node;
}

}  // namespace

Result<numa::Machine> read_numa_machine(const std::string& folder) {
  const auto online = read_file(folder + "/online");
  if (!online) return std::unexpected(online.error().during("this kernel shows no NUMA nodes"));
  const auto ids = parse_cpu_set(*online);
  if (!ids || ids->empty() || ids->ids().back() >= numa::kMostNodes)
    return fail("{}/online: {} is not a list of nodes below {}", folder, quote(trim(*online)), numa::kMostNodes);
  numa::Machine machine;
  for (const int id : ids->ids()) {
    ASSIGN_OR_RETURN(auto node, read_numa_node(id, fmt::format("{}/node{}", folder, id)));
    machine.capacity += numa::size_of(node.totals, numa::kMemory);
    machine.nodes.push_back(std::move(node));
  }
  return machine;
}

Result<Bytes> read_available_memory(int node, const std::string& folder) {
  return sum_in_meminfo(fmt::format("{}/node{}/meminfo", folder, node),
                        {"MemFree:", "Active(file):", "Inactive(file):", "SReclaimable:"});
}

// "active_anon N0=4096 N1=0" in bytes on v2, and "hierarchical_anon=1 N0=1 N1=0" in pages on v1. Both take in tmpfs.
Result<std::map<int, Bytes>> parse_numa_stat(std::string_view text, CgroupVersion version, Bytes page) {
  constexpr std::string_view kKeys[] = {"active_anon", "inactive_anon", "unevictable", "hierarchical_anon",
                                        "hierarchical_unevictable"};
  const bool v1 = version == CgroupVersion::v1;
  std::map<int, Bytes> use;
  for (const std::string_view line : split(text, '\n')) {
    const std::string_view key = line.substr(0, line.find_first_of("= "));
    if (std::ranges::count(kKeys, key) == 0 || key.starts_with("hierarchical") != v1) continue;
    for (const std::string_view word : split(line, ' ')) {
      const std::vector<std::string_view> parts = split(word.substr(1), '=');
      if (!word.starts_with('N') || parts.size() != 2) continue;
      const auto id = parse_integer(parts[0]);
      const auto count = parse_integer(parts[1]);
      if (!id || !count || *id < 0 || *id >= numa::kMostNodes) return fail("{} is not a node's figure", quote(word));
      use[static_cast<int>(*id)] += (v1 ? page : Bytes{1}) * *count;
    }
  }
  if (use.empty()) return fail("it has no figure for anonymous memory");
  return use;
}

Result<std::map<int, Bytes>> read_use_by_node(const CgroupDir& dir) {
  ASSIGN_OR_RETURN(const auto text, dir.read("memory.numa_stat", false));
  return parse_numa_stat(text, dir.version(), {::sysconf(_SC_PAGESIZE)});
}

}  // namespace sublet::kernel
