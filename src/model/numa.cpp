#include "model/numa.h"

#include <algorithm>

#include "base/text.h"

namespace sublet::numa {
namespace {

std::optional<Bytes> sum_on(const std::map<std::string, std::map<int, Bytes>>& use, const std::string& uid,
                            Mask nodes) {
  const auto found = use.find(uid);
  if (found == use.end()) return std::nullopt;
  Bytes sum;
  for (const auto& [id, used] : found->second) sum += (only(id) & nodes) != 0 ? used : Bytes{};
  return sum;
}

}  // namespace

CpuSet ids_of(Mask nodes) {
  std::vector<int> ids;
  for (; nodes != 0; nodes &= nodes - 1) ids.push_back(std::countr_zero(nodes));
  return CpuSet(std::move(ids));
}

std::string name_nodes(Mask nodes) {
  return fmt::format("node{} {}", width_of(nodes) == 1 ? "" : "s", to_string(ids_of(nodes)));
}

Bytes size_of(const Sizes& sizes, std::string_view type) {
  const auto found = std::ranges::find(sizes, type, &Sizes::value_type::first);
  return found != sizes.end() ? found->second : Bytes{};
}

std::string name_sizes(const Sizes& sizes) {
  std::vector<std::string> parts;
  for (const auto& [type, size] : sizes) parts.push_back(fmt::format("{} of {}", size, type));
  return join(parts, " and ");
}

std::optional<Bytes> Layout::available_in(Mask nodes) const {
  Bytes sum;
  for (; nodes != 0; nodes &= nodes - 1) {
    const auto found = available.find(std::countr_zero(nodes));
    if (found == available.end()) return std::nullopt;
    sum += found->second;
  }
  return sum;
}

std::optional<Bytes> Layout::held_by(const Pod& pod, Mask nodes) const { return sum_on(batch_use, pod.uid, nodes); }

std::optional<Bytes> Layout::held_outside(const Pod& pod, Mask nodes) const {
  return sum_on(placed_use, pod.uid, ~nodes);
}

Bytes Node::ordinary_memory() const {
  Bytes rest;
  for (const auto& [type, total] : totals) rest += type == kMemory ? total : total * -1;
  return at_least_zero(rest);
}

Bytes Machine::ordinary_memory_in(Mask mask) const {
  Bytes sum;
  for (const Node& node : nodes) sum += (only(node.id) & mask) != 0 ? node.ordinary_memory() : Bytes{};
  return sum;
}

Mask Machine::all() const {
  Mask mask = 0;
  for (const Node& node : nodes) mask |= only(node.id);
  return mask;
}

Mask Machine::with_memory() const {
  Mask mask = 0;
  for (const Node& node : nodes) mask |= size_of(node.totals, kMemory) > Bytes{} ? only(node.id) : 0;
  return mask;
}

}  // namespace sublet::numa
