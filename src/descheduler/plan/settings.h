#pragma once

#include <algorithm>
#include <functional>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "base/time.h"
#include "model/selector.h"

// The descheduler's policy. A DeschedulerPolicy and Koordinator's DeschedulerConfiguration both decode into it.
namespace sublet::descheduler {

using Names = std::vector<std::string>;
using Limit = std::optional<std::int64_t>;

bool lists(const auto& list, const auto& value) { return std::ranges::find(list, value) != std::ranges::end(list); }

// At most one of the two lists has entries.
struct NameFilter {
  Names include;
  Names exclude;
};

class StrategyContext;

// The points at which strategies run. All profiles deschedule before any balances.
inline constexpr std::string_view kDeschedule = "deschedule";
inline constexpr std::string_view kBalance = "balance";

struct Strategy {
  std::string name;
  std::string_view point;
  std::function<void(StrategyContext&)> run;
  NameFilter namespaces;
  Selector pods;
  bool dry_run = false;  // Its victims are only named.
};

// What the enabled strategies need, beside nodes and pods.
struct Needs {
  bool node_reports = false;
  bool metrics_api = false;
  Names queries;         // Of Prometheus.
  Names several_cycles;  // Notes for a run of only one.
};

inline constexpr std::int64_t kCriticalPriority = 2'000'000'000;

struct Protections {
  enum class BarePods : std::uint8_t { all, unless_failed, none };

  bool local_storage = true;
  bool daemon_sets = true;
  bool system_critical = true;  // Without it, the priority threshold is off too.
  BarePods bare_pods = BarePods::all;
  bool claims = false;
  Names storage_classes;  // If there are some, only claims of these protect.
  bool without_budget = false;
  bool resource_claims = false;
  bool prefer_no_eviction = false;  // `noEvictionPolicy: Mandatory`.
  bool highest_cost = false;        // Those with Koordinator's highest eviction cost.

  std::int64_t priority_threshold = kCriticalPriority;
  std::map<std::string, std::string> priority_classes;  // Their values are thresholds too. Each with where it is named.
  Selector pods;
  NameFilter namespaces;
  std::int64_t least_replicas = 0;
  std::optional<Duration> least_age;

  // The evict annotation does not get a pod past these.
  std::optional<Selector> namespace_labels;
  bool node_fit = false;
  Selector destinations;
};

// So many of an owner's pods. With neither figure: 1 of up to 3 pods, 2 of up to 10, then a tenth.
struct Share {
  Limit count;
  Limit percent;
};

// Limits on pods in motion, which count those that earlier cycles evicted.
struct Pace {
  Limit leaving;
  Limit leaving_per_node;
  Limit leaving_per_namespace;
  std::optional<Share> leaving_per_owner;
  std::optional<Share> unavailable_per_owner;
  bool spares_small_owners = false;  // Those of which the two shares would take every pod.
};

struct Profile {
  std::string name;
  Selector nodes;
  Protections protections;
  Pace pace;
  std::vector<Strategy> strategies;
};

struct Prometheus {
  std::string url;
  std::string secret_namespace;
  std::string secret_name;
};

struct Election {
  bool enabled = false;
  std::string space = "kube-system";
  std::string name = "descheduler";
  Duration lease = 137s;
  Duration renew_deadline = 107s;
  Duration retry_period = 26s;
};

inline constexpr double kFewestEvictionsPerSecond = 0.001;

// How to run. Koordinator's file holds these, and flags override it.
struct Running {
  bool dry_run = false;
  Duration interval{};
  double evictions_per_second = 5;
  std::int64_t eviction_burst = 10;
  std::optional<std::string> kubeconfig;
  std::optional<std::string> plain_address;  // To serve on without TLS.
  Election election;
};

struct Policy {
  Selector nodes;
  Limit per_cycle;
  Limit per_node;
  Limit per_namespace;
  Limit unavailable_per_owner;  // Over every profile's own pace.
  std::optional<std::int64_t> grace_period_seconds;
  bool announces_failures = false;
  bool evicts_in_background = false;
  std::optional<Prometheus> prometheus;
  std::vector<Profile> profiles;
  Needs needs;
  Running running;
  std::vector<std::string> notes;  // Settings that have no effect here, or another one.
};

}  // namespace sublet::descheduler
