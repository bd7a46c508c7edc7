// The arguments of Koordinator's MigrationController.

#include <algorithm>

#include "base/text.h"
#include "descheduler/readers/profile_reader.h"
#include "objects/selector_reader.h"

namespace sublet::descheduler {
namespace {

// Gives a test of whether a gate is kept.
auto read_gates(const Field& arguments) {
  constexpr std::string_view kNames[] = {"MaxUnavailablePerWorkload",
                                         "MaxMigratingPerWorkload",
                                         "MaxMigratingPerNode",
                                         "MaxMigratingPerNamespace",
                                         "MaxMigratingGlobally",
                                         "ExpectedReplicas",
                                         "PVC",
                                         "BarePods",
                                         "LocalStorage",
                                         "SystemCritical",
                                         "PriorityThreshold",
                                         "LabelSelector",
                                         "Namespaces",
                                         "NodeFit"};
  std::vector<std::string_view> skipped;
  for (const Field& item : arguments["skipEvictionGates"].items()) {
    if (const auto chosen = item.one_of(kNames)) skipped.push_back(kNames[*chosen]);
  }
  return [skipped](std::string_view gate) { return !lists(skipped, gate); };
}

// A count or a percentage. Zero is taken for one.
Share read_share(const Field& field) {
  const std::string text = text_of(field);
  if (!text.ends_with('%')) return {read_count(field)};
  const auto percent = parse_integer(text.substr(0, text.size() - 1));
  if (percent < 0 || percent > 100) field.fault(R"(write a count, or a percentage such as "10%")");
  return {.percent = percent};
}

void append_requirements(Selector& selector, const Selector& more) {
  std::ranges::copy(more.requirements, std::back_inserter(selector.requirements));
}

}  // namespace

void read_migration_filter(const Field& arguments, Protections& protections) {
  using BarePods = Protections::BarePods;
  const auto keeps = read_gates(arguments);
  protections.daemon_sets = protections.highest_cost = true;
  protections.local_storage |= keeps("LocalStorage") && !read_flag(arguments["evictLocalStoragePods"]);
  protections.system_critical |= keeps("SystemCritical") && !read_flag(arguments["evictSystemCriticalPods"]);
  if (keeps("PVC") && read_flag(arguments["ignorePvcPods"])) {
    protections.claims = true;
    protections.storage_classes.clear();
  }
  if (keeps("BarePods") && !read_flag(arguments["evictAllBarePods"])) {
    const BarePods rule = read_flag(arguments["evictFailedBarePods"]) ? BarePods::unless_failed : BarePods::all;
    protections.bare_pods = std::min(protections.bare_pods, rule);
  }
  if (keeps("PriorityThreshold")) read_priority_threshold(arguments["priorityThreshold"], protections);
  if (keeps("LabelSelector")) append_requirements(protections.pods, read_selector(arguments["labelSelector"]));
  if (keeps("Namespaces")) protections.namespaces = read_name_filter(arguments["namespaces"]);
  protections.node_fit |= keeps("NodeFit") && read_flag(arguments["nodeFit"]);
  append_requirements(protections.destinations, arguments["nodeSelector"].parsed(parse_selector).value_or(Selector{}));
}

void read_migration_limits(const Field& arguments, Profile& profile, Running& running, Remarks remarks) {
  allow_arguments(arguments, {"dryRun",
                              "maxConcurrentReconciles",
                              "evictFailedBarePods",
                              "evictAllBarePods",
                              "evictLocalStoragePods",
                              "evictSystemCriticalPods",
                              "ignorePvcPods",
                              "priorityThreshold",
                              "labelSelector",
                              "namespaces",
                              "nodeFit",
                              "nodeSelector",
                              "skipEvictionGates",
                              "maxMigratingGlobally",
                              "maxMigratingPerNode",
                              "maxMigratingPerNamespace",
                              "maxMigratingPerWorkload",
                              "maxUnavailablePerWorkload",
                              "skipCheckExpectedReplicas",
                              "objectLimiters",
                              "defaultJobMode",
                              "defaultJobTTL",
                              "schedulerNames",
                              "evictQPS",
                              "evictBurst",
                              "evictionPolicy",
                              "defaultDeleteOptions",
                              "arbitrationArgs"});
  const auto keeps = read_gates(arguments);
  const auto limit = [&](std::string_view gate, std::string_view key, std::int64_t by_default) {
    const std::int64_t most = read_count(arguments[key]).value_or(by_default);
    return keeps(gate) && most > 0 ? std::optional(most) : std::nullopt;
  };
  const auto share = [&](std::string_view gate, std::string_view key) {
    const Share given = read_share(arguments[key]);
    return keeps(gate) ? std::optional(given) : std::nullopt;
  };
  profile.pace = {limit("MaxMigratingGlobally", "maxMigratingGlobally", 0),
                  limit("MaxMigratingPerNode", "maxMigratingPerNode", 2),
                  limit("MaxMigratingPerNamespace", "maxMigratingPerNamespace", 0),
                  share("MaxMigratingPerWorkload", "maxMigratingPerWorkload"),
                  share("MaxUnavailablePerWorkload", "maxUnavailablePerWorkload"),
                  keeps("ExpectedReplicas") && !read_flag(arguments["skipCheckExpectedReplicas"])};
  running.evictions_per_second = arguments["evictQPS"].parsed(parse_decimal).value_or(10);
  running.eviction_burst = arguments["evictBurst"].integer(1, INT32_MAX).value_or(1);
  if (running.evictions_per_second < kFewestEvictionsPerSecond)
    arguments["evictQPS"].fault("too small; write 0.001 or more");

  const bool reserves = arguments["defaultJobMode"].one_of({"ReservationFirst", "EvictDirectly"}) != 1;
  profile.protections.node_fit |= reserves;
  remarks.lines.push_back(fmt::format(
      "profile {}: MigrationController maps onto direct eviction with its limits, and makes no PodMigrationJob{}",
      profile.name, reserves ? "; nodeFit stands in for ReservationFirst" : ""));
  const Field method = arguments["evictionPolicy"];
  const auto chosen = method.one_of({"Eviction", "Delete", "SoftEviction"});
  if (chosen == 1) remarks.add(method, "the Eviction API is used instead, so disruption budgets apply");
  if (chosen == 2)
    method.fault("SoftEviction only marks pods, and sublet would evict them; write Eviction if that is wanted");
  remarks.add_if_given(arguments,
                       {"maxConcurrentReconciles", "defaultJobTTL", "schedulerNames", "arbitrationArgs",
                        "objectLimiters", "defaultDeleteOptions"},
                       "has no effect without migration jobs");
  for (Strategy& strategy : profile.strategies) strategy.dry_run |= read_flag(arguments["dryRun"]);
}

}  // namespace sublet::descheduler
