#pragma once

#include <map>
#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "base/time.h"
#include "model/selector.h"

// The descheduler's policy. A DeschedulerPolicy and Koordinator's DeschedulerConfiguration both decode into it.
namespace sublet::descheduler {

using Names = std::vector<std::string>;
using Limit = std::optional<std::int64_t>;
using Percentages = std::map<std::string, double>;

// At most one of the two lists has entries.
struct NameFilter {
  Names include;
  Names exclude;
};

struct PodLifeTime {
  struct Condition {
    std::string type;
    std::string status;
    std::string reason;
    std::optional<std::int64_t> least_seconds;
  };

  std::optional<std::int64_t> longest_seconds;
  Names states;
  std::vector<Condition> conditions;
  std::vector<std::int64_t> exit_codes;
  NameFilter owner_kinds;
  bool with_init_containers = false;
  bool with_ephemeral_containers = false;
};

struct FailedPods {
  std::int64_t least_seconds = 3600;
  Names reasons;
  std::vector<std::int64_t> exit_codes;
  Names excluded_owner_kinds;
  bool with_init_containers = false;
};

struct TooManyRestarts {
  std::int64_t threshold = 1;
  Names states;
  bool with_init_containers = false;
};

struct NodeTaints {
  NameFilter taints;  // Each is "key" or "key=value".
  bool with_prefer_no_schedule = false;
};

struct NodeAffinity {
  enum class Kind : std::uint8_t { required, preferred };
  std::vector<Kind> kinds;
};

struct PodAntiAffinity {};

struct Duplicates {
  Names excluded_owner_kinds;
};

struct TopologySpread {
  bool hard = true;
  bool soft = false;
  bool needs_fit = true;
};

struct Thresholds {
  Percentages low;
  Percentages high;
  bool from_mean = false;
};

// The name under which a Prometheus query's value is given thresholds.
inline constexpr std::string_view kQueriedResource = "MetricResource";

struct LowUtilization {
  enum class Source : std::uint8_t { requests, metrics_api, prometheus };

  Thresholds thresholds;
  std::int64_t spared_nodes = 0;  // `numberOfNodes`: more than this many must be underutilized.
  Limit per_node;
  Source source = Source::requests;
  std::string query;
};

struct HighUtilization {
  Percentages thresholds;
  std::int64_t spared_nodes = 0;
  bool only_requesters = false;
};

struct NodeLoad {
  struct Pool {
    std::string name;
    Selector nodes;
    Thresholds whole;
    Thresholds production;
    std::map<std::string, std::int64_t> weights;  // 1 where absent.
    std::int64_t hot_rounds = 6;                  // In a row, before a node sheds pods.
  };

  std::vector<Pool> pools;
  std::vector<Selector> pods;  // Any one of them, if there are some.
  std::int64_t spared_nodes = 0;
  std::int64_t report_lifetime_seconds = 180;
  bool needs_fit = true;
};

struct Strategy {
  std::string name;
  std::variant<PodLifeTime, FailedPods, TooManyRestarts, NodeTaints, NodeAffinity, PodAntiAffinity, Duplicates,
               TopologySpread, LowUtilization, HighUtilization, NodeLoad>
      arguments;
  NameFilter namespaces;
  Selector pods;
  bool rehearses = false;  // Its victims are only named.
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
  bool reluctant_pods = false;  // `noEvictionPolicy: Mandatory`.
  bool priceless_pods = false;  // Those with Koordinator's highest eviction cost.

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
  std::vector<Strategy> deschedule;
  std::vector<Strategy> balance;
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
  Running running;
  std::vector<std::string> notes;  // Settings that have no effect here, or another one.

  // Every enabled strategy of one kind.
  template <class Arguments>
  [[nodiscard]] std::vector<const Arguments*> strategies() const {
    std::vector<const Arguments*> found;
    for (const Profile& profile : profiles) {
      for (const auto* point : {&profile.deschedule, &profile.balance}) {
        for (const Strategy& strategy : *point) {
          if (const auto* arguments = std::get_if<Arguments>(&strategy.arguments)) found.push_back(arguments);
        }
      }
    }
    return found;
  }
};

}  // namespace sublet::descheduler
