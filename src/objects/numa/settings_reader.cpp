#include "objects/numa/settings_reader.h"

#include <algorithm>
#include <charconv>
#include <cmath>

#include "base/quantity.h"
#include "base/text.h"
#include "objects/numa/sizes.h"
#include "syntax/configuration.h"

namespace sublet {
namespace {

constexpr std::int64_t kKubeletsMostNodes = 8;
constexpr Bytes kUsualThreshold = 100_MiB;

template <class Enum>
void read_name(const Field& field, std::span<const std::string_view> names, Enum& setting) {
  if (const auto index = field.one_of(names)) setting = static_cast<Enum>(*index);
}

void read_scope(const Field& field, numa::Settings& settings) {
  if (const auto scope = field.one_of({"container", "pod"})) settings.has_pod_scope = *scope == 1;
}

// The kubelet keeps a percentage as a 32-bit float, so 10% is not quite a tenth.
Bytes read_threshold(const Field& config, Bytes capacity) {
  const Field field = config["evictionHard"]["memory.available"];
  const std::string text = text_of(field);
  if (!field)
    return !config["evictionHard"] || config["mergeDefaultEvictionSettings"].boolean() == true ? kUsualThreshold
                                                                                               : Bytes{};
  if (!text.ends_with('%')) return field.parsed(parse_kubernetes_memory).value_or(Bytes{});
  float percent = -1;
  const char* end = &text.back();
  if (std::from_chars(text.data(), end, percent).ptr != end || std::isnan(percent) || percent < 0 || percent > 100) {
    field.fault(fmt::format("{} is not a percentage from 0% to 100%", quote(text)));
    return {};
  }
  if (text == "100%") return {};  // Which turns it off.
  return {static_cast<std::int64_t>(static_cast<double>(capacity.count) * static_cast<double>(percent / 100))};
}

void read_topology_options(const Field& options, const numa::Machine& machine, KubeletSettings& read) {
  numa::Settings& settings = read.settings;
  options.allow_only({"prefer-closest-numa-nodes", "max-allowable-numa-nodes"});
  const Field closest = options["prefer-closest-numa-nodes"];
  settings.prefers_closest = closest.one_of({"true", "false", "True", "False", "1", "0"}).value_or(1) % 2 == 0;
  const auto most =
      options["max-allowable-numa-nodes"].integer(kKubeletsMostNodes, INT32_MAX).value_or(kKubeletsMostNodes);
  if (settings.topology == numa::Topology::none) return;
  if (settings.prefers_closest &&
      std::ranges::any_of(machine.nodes, [](const auto& node) { return node.distances.empty(); }))
    closest.fault("the machine's description has no distances");
  if (std::ssize(machine.nodes) > most) {
    read.notes.push_back(
        fmt::format("the kubelet itself would not start: the machine has {} NUMA nodes, and "
                    "max-allowable-numa-nodes is {}",
                    machine.nodes.size(), most));
  }
}

// Any other key is the kubelet's business, but a slip in one of ours would quietly change the answer.
void note_slips(const Field& config, std::vector<std::string>& notes) {
  constexpr std::string_view kKeys[] = {"memoryManagerPolicy", "topologyManagerPolicy", "topologyManagerScope",
                                        "topologyManagerPolicyOptions", "reservedMemory"};
  for (const auto& [key, field] : config.entries()) {
    const auto meant = key.starts_with("cpuManager") ? std::nullopt : closest(key, kKeys);
    if (meant && std::ranges::count(kKeys, key) == 0)
      notes.push_back(field.describe(fmt::format("not known; did you mean {}?", quote(*meant))));
  }
}

}  // namespace

numa::Reservation read_reserved_memory(const Field& list) {
  numa::Reservation reserved;
  for (const Field& item : list.items()) {
    item.allow_only({"numaNode", "limits"});
    const auto id = item["numaNode"].required("numaNode: 0").integer(0, numa::kMostNodes - 1);
    const Field limits = item["limits"].required("limits: {memory: 1Gi}");
    for (const auto& [name, field] : limits.entries()) {
      if (!is_memory_type(name)) field.fault("use memory, or hugepages-SIZE");
    }
    numa::Sizes& sizes = reserved[static_cast<int>(id.value_or(-1))];
    for (auto& [type, size] : read_sizes(limits)) {
      if (size == Bytes{}) limits[type].fault("it may not be zero; leave the node out");
      if (id && numa::size_of(sizes, type) > Bytes{})
        limits[type].fault(fmt::format("node {} has it twice; keep one", *id));
      sizes.emplace_back(std::move(type), size);
    }
  }
  return reserved;
}

Result<KubeletSettings> read_kubelet_settings(std::string_view text, std::string_view file,
                                              const numa::Machine& machine) {
  ASSIGN_OR_RETURN(const auto document, find_configuration(text, file, {"KubeletConfiguration"}));
  Faults faults;
  const Field whole(document, file, faults);
  const Field config = whole["kubeletconfig"] ? whole["kubeletconfig"] : whole;
  if (!whole["kubeletconfig"])
    std::ignore = whole["kind"].required("kind: KubeletConfiguration").one_of({"KubeletConfiguration"});

  KubeletSettings read{.reserved_at = config["reservedMemory"].where()};
  read_name(config["memoryManagerPolicy"], numa::kBindingNames, read.settings.binding);
  read_name(config["topologyManagerPolicy"], numa::kTopologyNames, read.settings.topology);
  read_scope(config["topologyManagerScope"], read.settings);
  read_topology_options(config["topologyManagerPolicyOptions"], machine, read);
  read.settings.reserved = read_reserved_memory(config["reservedMemory"]);

  const Bytes kube = config["kubeReserved"]["memory"].parsed(parse_kubernetes_memory).value_or(Bytes{});
  const Bytes system = config["systemReserved"]["memory"].parsed(parse_kubernetes_memory).value_or(Bytes{});
  const Bytes threshold = read_threshold(config, machine.capacity);
  read.due = kube + system + threshold;
  read.made_of = fmt::format("kubeReserved {} + systemReserved {} + evictionHard {}", exactly(kube), exactly(system),
                             exactly(threshold));
  note_slips(config, read.notes);
  if (config["cpuManagerPolicy"].text() == "static" && read.settings.topology != numa::Topology::none)
    read.notes.push_back(
        config["cpuManagerPolicy"].describe("its hints are left out, so the kubelet may choose otherwise"));
  RETURN_IF_FAILED(faults.result());
  return read;
}

}  // namespace sublet
