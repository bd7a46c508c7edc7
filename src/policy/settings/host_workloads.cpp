#include "base/file.h"
#include "policy/policy_reader.h"
#include "policy/settings/parts.h"

namespace sublet {
namespace {

constexpr std::size_t kMostHostWorkloads = 256;

Result<std::string> parse_unit(std::string_view text) {
  if (text.size() > 255 || !is_alphanumeric_or(text, ":-_.\\@")) {
    return fail(R"({} is not a unit's name; write it like "postgresql.service")", quote(text));
  }
  if (text.ends_with(".service") || text.ends_with(".scope") || text.ends_with(".slice")) return std::string(text);
  return fail("{} is not a service, scope or slice; did you mean {}?", quote(text),
              quote(fmt::format("{}.service", text.substr(0, text.rfind('.')))));
}

Result<std::string> parse_cgroup(std::string_view text) {
  constexpr std::string_view kMount = "/sys/fs/cgroup";
  if (is_within(text, kMount)) return fail("leave out {}: write the path as /proc/PID/cgroup shows it", kMount);
  std::string path;
  for (const std::string_view part : split(text, '/')) {
    if (part == "." || part == ".." || printable(part) != part) {
      return fail(R"({} is not a plain path; write it like "/jobs/nightly")", quote(text));
    }
    path += fmt::format("/{}", part);
  }
  if (path.empty()) return fail(R"(the root cgroup contains everything; name one beneath it, like "/jobs")");
  return text.starts_with('/') ? path : path.substr(1);
}

HostWorkload read_host_workload(const Field& field) {
  field.allow_only({"name", "class", "unit", "cgroup", "cpu", "memory", "priority", "run", "keepRequests", "latency"});
  if (static_cast<bool>(field["unit"]) == static_cast<bool>(field["cgroup"])) {
    field.fault(R"(give exactly one of "unit" and "cgroup")");
  }
  const bool batch = field["class"].required("class: service").one_of({"service", "batch"}) == 1;
  for (const Field& each : {field["keepRequests"], field["latency"]}) {
    if (each && batch) each.fault("this is for a service; remove it");
  }
  return {
      .name = field["name"].required("name: database").parsed(parse_workload_name).value_or(""),
      .pod_class = batch ? PodClass::batch : PodClass::service,
      .unit = field["unit"].parsed(parse_unit).value_or(""),
      .cgroup = field["cgroup"].parsed(parse_cgroup).value_or(""),
      .resources = {field["cpu"].parsed(parse_workload_cpu), field["memory"].parsed(parse_workload_memory)},
      .priority = static_cast<std::int32_t>(field["priority"].integer(INT32_MIN, INT32_MAX).value_or(0)),
  };
}

PodRule rule_for(const Field& field, std::string_view space) {
  return {.keeps_requests = field["keepRequests"].boolean(),
          .latency = field["latency"] ? latency_objective().parse(field["latency"]) : std::nullopt,
          .only = PodName{std::string(space),
                          field["name"].required("name: database").parsed(parse_workload_name).value_or("")}};
}

// One that `sublet run` starts gets only a rule, since that command says the rest.
void read_host_workloads(Policy& policy, const Field& list) {
  std::vector<HostWorkload> workloads;
  for (std::size_t count = 0; const Field& item : list.items()) {
    if (count++ == kMostHostWorkloads) {
      list.fault(fmt::format("more than the limit of {}; name a slice or a parent cgroup", kMostHostWorkloads));
      break;
    }
    const bool is_launched = item["run"].boolean() == true;
    if (is_launched || item["keepRequests"] || item["latency"]) {
      policy.pod_rules.push_back(rule_for(item, is_launched ? kLaunchedNamespace : kNamedNamespace));
    }
    if (is_launched) {
      item.allow_only({"name", "run", "keepRequests", "latency"});
      continue;
    }
    HostWorkload workload = read_host_workload(item);
    for (const HostWorkload& earlier : workloads) {
      if (!workload.name.empty() && workload.name == earlier.name) {
        item["name"].fault(fmt::format("{} is used twice; rename one", quote(workload.name)));
      }
      if (!workload.unit.empty() && workload.unit == earlier.unit) {
        item["unit"].fault(fmt::format("{} already names this unit; remove one", quote(earlier.name)));
      }
      if (is_within(workload.cgroup, earlier.cgroup) || is_within(earlier.cgroup, workload.cgroup)) {
        item["cgroup"].fault(fmt::format("overlaps the cgroup of {}; remove one", quote(earlier.name)));
      }
    }
    workloads.push_back(std::move(workload));
  }
  policy.host_workloads = std::move(workloads);
}

}  // namespace

Result<std::string> parse_workload_name(std::string_view text) {
  if (!is_workload_name(text)) return fail("{} is not a valid name; {}", quote(text), kWorkloadNameRule);
  return std::string(text);
}

void describe_host_workloads(const Schema<Policy>& spec) {
  const ValueKind<Field> unread{std::identity{}, [] { return Tree::map({{kValuesKeyword, "a list"}}); }};
  spec.field("hostWorkloads", read_host_workloads, unread, Scope::host,
             "The [services and batch](../how-to/run-on-a-host.md#name-existing-workloads) on a plain host that "
             "`sublet run` did not start.");
}

}  // namespace sublet
