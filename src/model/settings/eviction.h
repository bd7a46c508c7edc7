#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "model/pod.h"

namespace sublet {

enum class Severity {
  soft,    // Nothing is harmed yet, so victims go at the manager's pace.
  hard,    // All the victims go at once.
  urgent,  // The kernel is about to kill: no tolerance, grace or protection holds.
};

std::string_view to_string(Severity severity);

enum class GraceRule { at_most, exactly, pods_own };

enum class VictimOrder {
  least_work,         // The lowest priority, and then the set that just closes the gap.
  largest,            // Then the lowest priority.
  priority,           // The lowest, and then the largest.
  busiest,            // The lowest priority, and then the most use for its request.
  eviction_priority,  // The pod's own annotation, priority and sub-priority, and then the largest.
};

enum class Victims {
  batch,
  opted_in,  // Pods of any class that say so, up to a priority.
  shared,    // Batch, and services without CPUs of their own.
};

// What the manager does with any plugin's findings.
struct PluginRules {
  std::optional<bool> enabled;
  bool dry_run = false;
  Severity severity = Severity::hard;
  Duration tolerance{};  // How long a threshold must be met.
  Duration pause{};      // After each of its evictions.
  Duration grace_period = 1min;
  GraceRule grace_rule = GraceRule::at_most;
  VictimOrder order = VictimOrder::least_work;
  Victims victims = Victims::batch;
  std::int32_t highest_priority = 5999;  // Of a victim that has opted in. This is the top of Koordinator's batch band.

  friend bool operator==(const PluginRules&, const PluginRules&) = default;
};

struct RequestLimit {
  bool enabled = true;
  BasisPoints above;  // Of what is lendable.
  BasisPoints until = above;
  bool skip_at_zero = false;

  friend bool operator==(const RequestLimit&, const RequestLimit&) = default;
};

struct ReclaimedResourcesRules : PluginRules {
  RequestLimit cpu{.above = 150_pct};
  RequestLimit memory{.above = 120_pct};

  friend bool operator==(const ReclaimedResourcesRules&, const ReclaimedResourcesRules&) = default;
};

struct UsageRules : PluginRules {
  BasisPoints at = 70_pct;  // Of capacity.
  BasisPoints until = 68_pct;
  bool whole_percents = false;

  friend bool operator==(const UsageRules&, const UsageRules&) = default;
};

struct WatermarkRules : PluginRules {
  Bytes minimum;  // Of available memory.

  friend bool operator==(const WatermarkRules&, const WatermarkRules&) = default;
};

struct StallRules : PluginRules {
  BasisPoints at = 10_pct;  // Of the time.
  std::int32_t services = 1;

  friend bool operator==(const StallRules&, const StallRules&) = default;
};

struct OveruseRules : PluginRules {
  BasisPoints above = 105_pct;  // Of the request.
  bool counts_lent_requests = true;

  friend bool operator==(const OveruseRules&, const OveruseRules&) = default;
};

struct StarvationRules : PluginRules {
  BasisPoints at = 20_pct;  // Of batch's requests, that it can get.
  BasisPoints until = 20_pct;
  BasisPoints busy = 90_pct;  // Of that supply, that it must be using.
  bool supply_is_lendable = false;
  bool evicts_shortfall = false;  // The CPU that is missing, and not the requests that the supply cannot carry.

  friend bool operator==(const StarvationRules&, const StarvationRules&) = default;
};

struct EvictionPolicy {
  std::int32_t per_minute = 6;    // For soft thresholds, as is the interval.
  Duration owner_interval = 30s;  // Between two pods of one controller.
  Duration condition_hold = 1min;
  bool reads_annotations = false;

  PluginRules memory_pressure;
  PluginRules memory_limit;
  WatermarkRules memory_watermark{{.enabled = false, .tolerance = 10s, .pause = 30s}};
  StallRules memory_stall{{.enabled = false, .tolerance = 15s, .pause = 30s}};
  UsageRules batch_memory_usage{{.enabled = false, .pause = 4s}};
  ReclaimedResourcesRules reclaimed_resources{{.severity = Severity::soft, .tolerance = 5min}};
  UsageRules memory_usage{{.enabled = false, .pause = 4s, .victims = Victims::opted_in}};
  OveruseRules rss_overuse{{.enabled = false, .severity = Severity::soft, .tolerance = 1min}};
  StarvationRules cpu_starvation{{.enabled = false, .severity = Severity::soft, .tolerance = 5min}};
  UsageRules cpu_usage{{.enabled = false, .tolerance = 1min, .pause = 20s, .victims = Victims::opted_in}};
  UsageRules numa_memory_pressure{{.pause = 4s}, 90_pct, 88_pct};
  PluginRules numa_lent_memory{.tolerance = 15s, .pause = 4s};
  PluginRules numa_unplaced{.enabled = false, .severity = Severity::soft, .victims = Victims::shared};

  friend bool operator==(const EvictionPolicy&, const EvictionPolicy&) = default;
};

// How an amount of memory has been moving.
struct Trend {
  Instant first_seen;
  Instant seen_at;
  Bytes amount;
  Bytes floor;  // It falls with the amount at once, and rises after it slowly.
  Bytes older;  // The amount at the last two marks. All the trends under one limit are marked together.
  Bytes newer;
};

// Under one limit on memory.
struct Trends {
  std::map<std::string, Trend> of_batch;  // By pod uid.
  std::optional<Trend> of_others;
};

// What the manager remembers.
struct EvictionState {
  struct Release {
    Instant at;
    std::string_view plugin;
    std::string owner;
    bool paced = false;
  };

  std::optional<Instant> seen_at;
  std::map<std::pair<std::string_view, std::string>, Instant> met_since;  // By plugin and subject.
  std::map<std::string, Release> released;                                // By pod uid.
  std::map<std::string_view, Instant> pressed_at;                         // By plugin.
  std::map<MemoryScope, Trends> trends;
};

}  // namespace sublet
