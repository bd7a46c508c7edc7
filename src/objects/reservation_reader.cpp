#include "objects/reservation_reader.h"

#include <algorithm>

#include "base/quantity.h"

namespace sublet {
namespace {

constexpr std::string_view kReservation = "node.koordinator.sh/reservation";
constexpr std::string_view kSystemCpus = "node.koordinator.sh/system-qos-resource";

template <class T>
Result<T> read_part(const Tree& part, std::string_view name, Result<T> (*parse)(std::string_view)) {
  if (part.is_null()) return T{};
  if (!part.is_scalar()) return fail("{}: expected a string", name);
  Result<T> value = parse(part.text);
  return value ? value : std::unexpected(value.error().during("{}", name));
}

// {"resources": {"cpu": "2", "memory": "4Gi"}, "reservedCPUs": "0-3"}
Result<> reserve(const Tree& reservation, Node& node) {
  const Tree& resources = reservation["resources"];
  if (!resources.is_null() && resources.kind != Tree::Kind::map) return fail("resources: expected a JSON object");
  const auto cpus = read_part(reservation["reservedCPUs"], "reservedCPUs", parse_cpu_set);
  RETURN_IF_FAILED(cpus);
  const auto cpu = read_part(resources["cpu"], "resources.cpu", parse_kubernetes_cpu);
  RETURN_IF_FAILED(cpu);
  const auto memory = read_part(resources["memory"], "resources.memory", parse_kubernetes_memory);
  RETURN_IF_FAILED(memory);
  node.withheld_cpus = node.withheld_cpus | *cpus;
  node.cpu_reserved = std::max(node.cpu_reserved, cpus->empty() ? *cpu : 1000_mcpu * cpus->size());
  node.memory.front().reserved = std::max(node.memory.front().reserved, *memory);
  return {};
}

// {"cpuset": "0-1", "cpusetExclusive": true}
Result<> withhold(const Tree& system, Node& node) {
  const auto cpus = read_part(system["cpuset"], "cpuset", parse_cpu_set);
  RETURN_IF_FAILED(cpus);
  if (system["cpusetExclusive"].text != "false") node.withheld_cpus = node.withheld_cpus | *cpus;
  return {};
}

Result<> apply(const std::string& json, Result<> (*read)(const Tree&, Node&), Node& node) {
  const auto document = parse_json(json);
  if (!document || document->kind != Tree::Kind::map) return fail("expected a JSON object");
  return read(*document, node);
}

}  // namespace

std::string read_reservations(const Field& annotations, Node& node) {
  std::string fault;
  for (const auto& [name, read] : {std::pair{kReservation, &reserve}, std::pair{kSystemCpus, &withhold}}) {
    const std::string json = annotations[name].text().value_or("");
    if (const Result<> outcome = json.empty() ? Result<>{} : apply(json, read, node); !outcome) {
      annotations[name].fault(outcome.error().message);
      fault = fmt::format("the annotation {} sets nothing aside: {}", name, outcome.error().message);
    }
  }
  return fault;
}

std::vector<FieldMask> reserving_annotations() { return {{kReservation}, {kSystemCpus}}; }

}  // namespace sublet
