#include "cli/output/numa_picture.h"

#include <algorithm>

#include "base/text.h"
#include "cli/output/output.h"
#include "model/numa.h"

namespace sublet::cli {
namespace {

constexpr std::int64_t kBarWidth = 32;
constexpr std::size_t kMostPodsNamed = 4;

Bytes bytes_in(const Tree& number) { return number.amount<Bytes>().value_or(Bytes{}); }

std::string name_listed(const Tree& ids) {
  std::vector<int> numbers;
  numbers.reserve(ids.children.size());
  for (const Tree& id : ids.children) numbers.push_back(static_cast<int>(id.integer().value_or(0)));
  return to_string(CpuSet(std::move(numbers)));
}

// All bars are to one scale, and whatever is there at all shows.
std::string bar_of(const Tree& node, Bytes batch, Bytes largest) {
  const auto cells = [&](Bytes amount) {
    const std::int64_t rounded = (scale(amount.count, 2 * kBarWidth, std::max<std::int64_t>(largest.count, 1)) + 1) / 2;
    return static_cast<std::size_t>(std::max<std::int64_t>(rounded, amount > Bytes{} ? 1 : 0));
  };
  std::string bar(cells(bytes_in(node["promised"]["memory"])), '#');
  bar.append(cells(batch), 'b');
  bar.resize(cells(bytes_in(node["allocatable"]["memory"])), '.');
  bar.resize(cells(bytes_in(node["total"]["memory"])), '=');
  return '[' + bar + ']';
}

std::string nodes_table(const Tree& document) {
  Bytes largest;
  for (const Tree& node : document["nodes"].children) largest = std::max(largest, bytes_in(node["total"]["memory"]));
  std::vector<Row> rows;
  for (const Tree& node : document["nodes"].children) {
    const std::string& id = node["id"].text;
    std::string group;
    for (const Tree& each : document["groups"].children) {
      if (std::ranges::count(each["nodes"].children, id, &Tree::text) > 0) group = name_listed(each["nodes"]);
    }
    std::vector<std::string> free;
    for (const Tree& type : node["allocatable"].children) {
      const bool is_memory = type.key == numa::kMemory;
      if (is_memory || bytes_in(type) > Bytes{}) {
        free.push_back(fmt::format("{} of {}{}", bytes_in(type) - bytes_in(node["promised"][type.key]), bytes_in(type),
                                   is_memory ? "" : ' ' + type.key));
      }
    }
    rows.push_back(
        {id, node["cpus"].text, group, bar_of(node, bytes_in(document["batchBytes"][id]), largest), join(free, ", ")});
  }
  return table({"NODE", "CPUS", "GROUP", "MEMORY", "FREE"}, std::move(rows)) +
         fmt::format("\n# promised   {}. free   = reserved, or huge pages\n",
                     document["batchBytes"].children.empty() ? "" : "b batch   ");
}

std::string pods_table(const Tree& pods) {
  std::vector<Row> rows;
  for (const Tree& pod : pods.children) {
    for (const Tree& blocks : pod["containers"].children) {
      numa::Sizes sizes;
      for (const Tree& block : blocks.children) sizes.emplace_back(block["type"].text, bytes_in(block["size"]));
      const std::string nodes = blocks.children.empty() ? "" : name_listed(blocks.children.front()["numaAffinity"]);
      rows.push_back({pod["pod"].text, blocks.key, nodes, numa::name_sizes(sizes)});
    }
    if (pod["admitted"].text == "true" && !pod["reason"].text.empty())
      rows.push_back({pod["pod"].text, "", "", pod["reason"].text});
  }
  return table({"POD", "CONTAINER", "NODES", "REQUESTS"}, std::move(rows));
}

std::string refusal_of(const Tree& pod, std::string_view fate) {
  std::string text = fmt::format("\n{} {}: {}\n", printable(pod["pod"].text), fate, printable(pod["reason"].text));
  for (const Tree& group : pod["blockedBy"].children) {
    std::vector<std::string> names;
    for (const Tree& name : group["pods"].children) names.push_back(printable(name.text));
    if (names.size() > kMostPodsNamed) {
      names[kMostPodsNamed] = fmt::format("and {} more", names.size() - kMostPodsNamed);
      names.resize(kMostPodsNamed + 1);
    }
    text += fmt::format("  in its way: group {}, with {} free, has {}\n", name_listed(group["nodes"]),
                        bytes_in(group["free"]["memory"]), join(names, ", "));
  }
  return text;
}

}  // namespace

std::string numa_picture(const Tree& document) {
  const Tree& placer = document["placedBy"];
  std::string text = fmt::format("Memory policy {}{}\n", printable(document["memoryPolicy"].text),
                                 placer.text == "kubelet" ? ", by the kubelet" : "");
  for (const Tree& note : document["notes"].children) text += printable(note.text) + '\n';
  text += nodes_table(document) + pods_table(document["pods"]);
  for (const Tree& pod : document["pods"].children) {
    if (pod["admitted"].text != "true") text += refusal_of(pod, placer.is_null() ? "is rejected" : "runs unpinned");
  }
  return text;
}

}  // namespace sublet::cli
