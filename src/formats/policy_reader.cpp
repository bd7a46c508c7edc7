#include "formats/policy_reader.h"

#include <algorithm>

#include "base/file.h"
#include "base/quantity.h"
#include "base/text.h"
#include "formats/eviction_reader.h"
#include "formats/latency_reader.h"
#include "formats/lending_reader.h"
#include "formats/numa/settings_reader.h"
#include "formats/objects.h"
#include "formats/parser.h"
#include "formats/system_reader.h"
#include "formats/tuning_reader.h"

namespace sublet::formats {
namespace {

constexpr std::size_t kMostHostWorkloads = 256;

Result<std::string> parse_name(std::string_view text) {
  if (!is_workload_name(text)) return fail("{} is not a valid name; {}", quote(text), kWorkloadNameRule);
  return std::string(text);
}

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
  if (path.empty()) return fail(R"(the root cgroup holds everything; name one beneath it, like "/jobs")");
  return text.starts_with('/') ? path : path.substr(1);
}

HostWorkload read_host_workload(const Field& field) {
  using Priority = std::numeric_limits<std::int32_t>;
  field.allow_only({"name", "class", "unit", "cgroup", "cpu", "memory", "priority", "run", "keepRequests", "latency"});
  if (static_cast<bool>(field["unit"]) == static_cast<bool>(field["cgroup"])) {
    field.fault(R"(give exactly one of "unit" and "cgroup")");
  }
  const bool batch = field["class"].required("class: service").one_of({"service", "batch"}) == 1;
  for (const Field& each : {field["keepRequests"], field["latency"]}) {
    if (each && batch) each.fault("this is for a service; remove it");
  }
  return {
      .name = field["name"].required("name: database").parsed(parse_name).value_or(""),
      .pod_class = batch ? PodClass::batch : PodClass::service,
      .unit = field["unit"].parsed(parse_unit).value_or(""),
      .cgroup = field["cgroup"].parsed(parse_cgroup).value_or(""),
      .resources = {field["cpu"].parsed(parse_workload_cpu), field["memory"].parsed(parse_workload_memory)},
      .priority = static_cast<std::int32_t>(field["priority"].integer(Priority::min(), Priority::max()).value_or(0)),
  };
}

PodRule rule_for(const Field& field, std::string_view space) {
  return {
      .keeps_requests = field["keepRequests"].boolean(),
      .latency = read_latency_objective(field["latency"]),
      .only = PodName{std::string(space), field["name"].required("name: database").parsed(parse_name).value_or("")}};
}

// One that `sublet run` starts gets only a rule, since that command says the rest.
std::vector<HostWorkload> read_host_workloads(const Field& list, std::vector<PodRule>& rules) {
  std::vector<HostWorkload> workloads;
  for (std::size_t count = 0; const Field& item : list.items()) {
    if (count++ == kMostHostWorkloads) {
      list.fault(fmt::format("more than the limit of {}; name a slice or a parent cgroup", kMostHostWorkloads));
      break;
    }
    const bool is_launched = item["run"].boolean() == true;
    if (is_launched || item["keepRequests"] || item["latency"]) {
      rules.push_back(rule_for(item, is_launched ? kLaunchedNamespace : kNamedNamespace));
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
  return workloads;
}

void read_classes(const Field& field, ClassSources& sources) {
  field.allow_only({"by"});
  if (!field["by"]) return;
  sources = {false, false, false, false};
  for (const Field& item : field["by"].items()) {
    const auto source = choose<bool ClassSources::*>(item.required("request"),
                                                     {{"request", &ClassSources::request},
                                                      {"label", &ClassSources::class_label},
                                                      {"koordinatorLabel", &ClassSources::tier_label},
                                                      {"katalystAnnotation", &ClassSources::tier_annotation}});
    if (source) sources.** source = true;
  }
}

void read_suppression(const Field& field, SuppressionPolicy& suppression) {
  using enum SuppressionPolicy::Means;
  field.allow_only({"by", "threshold", "minimum"});
  set_if_given(suppression.means,
               choose<SuppressionPolicy::Means>(field["by"], {{"none", none}, {"quota", quota}, {"cpuset", cpuset}}));
  set_if_given(suppression.threshold, field["threshold"].parsed(parse_percent, 0_pct, 100_pct));
  set_if_given(suppression.minimum, field["minimum"].parsed(parse_percent, 0_pct, 100_pct));
}

void read_cpu(const Field& field, CpuPolicy& cpu) {
  using enum BatchPriority;
  field.allow_only({"batchPriority", "cap", "suppress", "burst"});
  set_if_given(
      cpu.batch_priority,
      choose<BatchPriority>(field["batchPriority"], {{"idle", idle}, {"weight", weight}, {"unchanged", unchanged}}));
  read_suppression(field["suppress"], cpu.suppression);
  const Field cap = field["cap"];
  cap.allow_only({"enabled", "serviceWait", "minimum"});
  set_if_given(cpu.cap.enabled, cap["enabled"].boolean());
  set_if_given(cpu.cap.service_wait, cap["serviceWait"].parsed(parse_percent, 1_pct, 100_pct));
  set_if_given(cpu.cap.minimum, cap["minimum"].parsed(parse_workload_cpu));
}

// The steps are given as one, and keep their order. One that is left out moves from its default only as far as the
// given ones force it to.
void read_thresholds(const Field& field, MemoryPolicy& memory) {
  const std::pair<std::string_view, BasisPoints MemoryPolicy::*> steps[] = {{"reclaimAt", &MemoryPolicy::reclaim_at},
                                                                            {"holdAt", &MemoryPolicy::hold_at},
                                                                            {"evictAt", &MemoryPolicy::evict_at},
                                                                            {"killAt", &MemoryPolicy::kill_at}};
  if (std::ranges::none_of(steps, [&](const auto& step) { return static_cast<bool>(field[step.first]); })) return;
  std::string_view floor_name;
  BasisPoints floor;
  std::vector<BasisPoints*> left_out;
  for (const auto& [name, step] : steps) {
    BasisPoints* setting = &(memory.*step);
    const auto given = field[name].parsed(parse_percent, 10_pct, 99_pct);
    if (!given) {
      *setting = std::max(MemoryPolicy{}.*step, floor);
      left_out.push_back(setting);
      continue;
    }
    if (*given < floor) {
      field[name].fault(fmt::format("{} is below {} ({}); raise this or lower that", *given, floor_name, floor));
    }
    for (BasisPoints* earlier : left_out) *earlier = std::min(*earlier, *given);
    *setting = floor = *given;
    floor_name = name;
  }
}

void read_memory(const Field& field, MemoryPolicy& memory) {
  field.allow_only({"enabled", "reclaimAt", "holdAt", "evictAt", "killAt", "longestHold", "gracePeriod", "qos",
                    "workingSets", "kubeletEvictionSoft"});
  set_if_given(memory.working_sets, field["workingSets"].boolean());
  set_if_given(memory.enabled, field["enabled"].boolean());
  read_thresholds(field, memory);
  if (const Field soft = field["kubeletEvictionSoft"]) {
    const bool is_share = soft.tree().text.contains('%');
    memory.kubelet_soft_share = is_share ? soft.parsed(parse_percent, 0_pct, 50_pct).value_or(0_pct) : 0_pct;
    memory.kubelet_soft_amount = is_share ? Bytes{} : soft.parsed(parse_memory).value_or(Bytes{});
  }
  set_if_given(memory.longest_hold, field["longestHold"].parsed<Duration>(parse_duration, 0s, 10min));
  set_if_given(memory.grace_period, field["gracePeriod"].parsed<Duration>(parse_duration, 0s, 1h));
}

}  // namespace

Result<Millicores> parse_workload_cpu(std::string_view text) {
  constexpr Millicores kMost = 4'096'000_mcpu;
  const auto cpu = parse_cpu(text);
  if (!cpu || (*cpu >= kLeastCpuLimit && *cpu <= kMost)) return cpu;
  return fail("{} is out of range; use a value from {} to {} cores", quote(text), kLeastCpuLimit, kMost);
}

Result<Bytes> parse_workload_memory(std::string_view text) {
  constexpr Bytes kLeast = 4_MiB;
  const auto memory = parse_memory(text);
  if (!memory || *memory >= kLeast) return memory;
  if (parse_integer(text) > 3 && *memory < 1_MiB) {
    return fail("{} means bytes, and is below {}; did you mean \"{}Mi\"?", quote(text), kLeast, text);
  }
  return fail("{} is out of range; use {} or more", quote(text), kLeast);
}

void overlay(Policy& policy, const Field& spec) {
  if (spec["hostWorkloads"]) policy.host_workloads = read_host_workloads(spec["hostWorkloads"], policy.pod_rules);
  read_lending(spec["lending"], policy.lending);
  read_cpu(spec["cpu"], policy.cpu);
  read_memory(spec["memory"], policy.memory);
  read_eviction(spec["eviction"], policy.eviction);
  read_classes(spec["classes"], policy.classes);
  read_tuning(spec, policy);
  read_system(spec["system"], policy.system);
  read_io(spec["io"], policy.batch_io, policy.disk_cap);
  spec["processes"].allow_only({"enabled"});
  set_if_given(policy.bounds_processes, spec["processes"]["enabled"].boolean());
  read_numa_rules(spec["numa"], policy.numa);
  set_if_given(policy.drain, spec["drain"].boolean());
}

Policy read_policy(const Field& object) {
  object.allow_only({"apiVersion", "kind", "metadata", "spec", "status"});
  std::ignore = object["apiVersion"].required("apiVersion: sublet.io/v1alpha1").one_of({"sublet.io/v1alpha1"});
  const Field spec = object["spec"];
  spec.allow_only({"nodeSelector", "nodeNames",     "podSelector", "namespaces", "priority", "exempt",
                   "drain",        "hostWorkloads", "classes",     "lending",    "cpu",      "memory",
                   "eviction",     "annotations",   "canaries",    "system",     "io",       "numa",
                   "rollout",      "admission",     "processes",   "latency"});
  Policy policy{.name = object["metadata"]["name"].required("name: default").parsed(parse_name).value_or("")};
  overlay(policy, spec);
  return policy;
}

Result<std::optional<Policy>> read_policy_file(std::string_view text, std::string_view file) {
  const auto documents = parse_documents(text, file);
  RETURN_IF_FAILED(documents);
  Faults faults;
  std::optional<Policy> policy;
  for (const Object& object : objects_in(*documents, file, faults)) {
    if (object.kind != "QoSPolicy") std::ignore = object.field["kind"].one_of({"QoSPolicy"});
    if (policy) object.field.fault("a second policy; keep one in the file");
    policy = read_policy(object.field);
    const Field spec = object.field["spec"];
    for (const Field& field :
         {spec["nodeSelector"], spec["nodeNames"], spec["podSelector"], spec["namespaces"], spec["priority"],
          spec["exempt"], spec["drain"], spec["classes"], spec["cpu"]["suppress"], spec["eviction"]["protected"],
          spec["annotations"], spec["numa"], spec["rollout"], spec["admission"],
          spec["memory"]["kubeletEvictionSoft"]}) {
      if (field) field.fault("this has a meaning only in a cluster; remove it");
    }
    for (const Field& field : {spec["latency"], spec["lending"]["keepRequests"]}) {
      if (field) field.fault("this is for one service; move it to that service's entry in hostWorkloads");
    }
  }
  RETURN_IF_FAILED(faults.result());
  return policy;
}

}  // namespace sublet::formats
