// The kubelet's checksum is over a dump of its Go structures, and not over the file. So this writes the same dump.
#include <algorithm>

#include "base/hash.h"
#include "base/text.h"
#include "objects/numa/placements.h"
#include "syntax/parser.h"

namespace sublet {
namespace {

using Render = std::string (*)(const Tree&);

std::string dump_list(const Tree& list, Render render) { return '[' + join(list.children, " ", render) + ']'; }

std::string dump_map(const Tree& map, Render render, bool has_numbers_for_keys = false) {
  std::vector<const Tree*> entries;
  entries.reserve(map.children.size());
  for (const Tree& entry : map.children) entries.push_back(&entry);
  std::ranges::sort(entries, {}, [&](const Tree* entry) {
    return std::pair(has_numbers_for_keys ? entry->key.size() : 0, std::string_view(entry->key));
  });
  return "map[" + join(entries, " ", [&](const Tree* entry) { return entry->key + ':' + render(*entry); }) + ']';
}

std::string dump_numbers(const Tree& list) { return '[' + join(list.children, " ", &Tree::text) + ']'; }

std::string dump_table(const Tree& table) {
  return fmt::format(
      "<*>{{TotalMemSize:(uint64){} SystemReserved:(uint64){} Allocatable:(uint64){} Reserved:(uint64){} "
      "Free:(uint64){}}}",
      table["total"].text, table["systemReserved"].text, table["allocatable"].text, table["reserved"].text,
      table["free"].text);
}

std::string dump_node(const Tree& node) {
  return fmt::format(
      "<*>{{NumberOfAssignments:(int){} MemoryMap:(map[v1.ResourceName]*state.MemoryTable){} Cells:([]int){}}}",
      node["numberOfAssignments"].text, dump_map(node["memoryMap"], dump_table), dump_numbers(node["cells"]));
}

std::string dump_block(const Tree& block) {
  return fmt::format("{{NUMAAffinity:([]int){} Type:(v1.ResourceName){} Size:(uint64){}}}",
                     dump_numbers(block["numaAffinity"]), block["type"].text, block["size"].text);
}

std::string dump_pod(const Tree& containers) {
  return dump_map(containers, [](const Tree& blocks) { return dump_list(blocks, dump_block); });
}

std::int64_t checksum_of(const Tree& state, std::string_view later_fields) {
  const std::string dump = fmt::format(
      "(*state.MemoryManagerCheckpoint){{PolicyName:(string){} MachineState:(state.NUMANodeMap){} "
      "Entries:(state.ContainerMemoryAssignments){}{} Checksum:(checksum.Checksum)0}}",
      state["policyName"].text, dump_map(state["machineState"], dump_node, true), dump_map(state["entries"], dump_pod),
      later_fields);
  return fnv1a(dump);
}

// The file says twice what is promised: by node and by block.
bool adds_up(const Tree& state, const numa::Placements& placements) {
  std::map<std::string, Bytes> unexplained;
  for (const Tree& node : state["machineState"].children) {
    for (const Tree& table : node["memoryMap"].children)
      unexplained[table.key] += table["reserved"].amount<Bytes>().value_or(Bytes{});
  }
  for (const auto& [uid, placement] : placements) {
    for (const numa::Share& share : placement.shares) {
      for (const auto& [type, size] : share.sizes) unexplained[type] -= size;
    }
  }
  return std::ranges::all_of(unexplained, [](const auto& each) { return each.second == Bytes{}; });
}

void verify(const Field& state, const numa::Placements& placements) {
  constexpr std::string_view kKnown[] = {"policyName", "machineState", "entries", "checksum"};
  const auto written = state["checksum"].required("checksum: 1").integer(0, UINT32_MAX);
  const std::int64_t right = checksum_of(state.tree(), "");
  if (!written || written == right ||
      written == checksum_of(state.tree(), " PodEntries:(state.PodMemoryAssignments)map[]")) {
    return;
  }
  // A later format's sum covers what we do not know.
  const auto is_new = [&](const Tree& entry) { return std::ranges::count(kKnown, entry.key) == 0; };
  if (std::ranges::any_of(state.tree().children, is_new) && adds_up(state.tree(), placements)) return;
  state["checksum"].fault(fmt::format("it is {} and the content gives {}, so the file is damaged", *written, right));
}

}  // namespace

Result<numa::Checkpoint> read_checkpoint(std::string_view text, std::string_view file) {
  ASSIGN_OR_RETURN(const auto document, parse_document(text, file));
  Faults faults;
  const Field state(document, file, faults);
  numa::Checkpoint checkpoint{.pins = state["policyName"].required("policyName: Static").text() != "None"};
  for (const auto& [name, node] : state["machineState"].required("machineState: {}").entries()) {
    const std::int64_t id = parse_integer(name).value_or(-1);
    if (id < 0 || id >= numa::kMostNodes)
      node.fault(fmt::format("this is not a node from 0 to {}", numa::kMostNodes - 1));
    for (const auto& [type, table] : node["memoryMap"].entries()) {
      const Bytes reserved{table["systemReserved"].integer(0, numa::kLargestSize.count).value_or(0)};
      if (reserved > Bytes{}) checkpoint.reserved[static_cast<int>(id)].emplace_back(type, reserved);
    }
  }
  for (const auto& [uid, containers] : state["entries"].entries()) {
    checkpoint.placements[uid] = {.shares = read_shares(containers), .is_settled = true};
  }
  if (faults.count() == 0) verify(state, checkpoint.placements);
  RETURN_IF_FAILED(faults.result());
  return checkpoint;
}

}  // namespace sublet
