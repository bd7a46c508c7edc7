#pragma once

#include "model/pod.h"
#include "model/selector.h"

namespace sublet {

// What a policy does to the pods that it selects, as they are created. An empty field says nothing.
struct AdmissionRule {
  enum class Onboard { never, always, by_koordinator_priority };
  enum class WhenFull { overflow, wait };

  static constexpr Duration kOverflowAfter = 1min;
  // What the scheduler assumes of a pod without requests, when it scores nodes.
  static constexpr Millicores kDefaultCpu = 100_mcpu;
  static constexpr Bytes kDefaultMemory = 200_MiB;

  std::string policy;
  std::int32_t priority = 0;
  std::vector<std::string> namespaces;  // Empty for all.
  Selector namespace_selector;
  Selector pod_selector;
  BasisPoints share = 100_pct;

  std::optional<Onboard> onboard;
  std::optional<NameSet> name_set;
  Labels labels;
  Labels annotations;
  std::optional<std::string> priority_class;  // "" keeps each pod's own, in place of sublet's for batch.
  std::optional<std::string> scheduler;
  Resources cap;                       // On what all the pods of each of its namespaces borrow.
  std::optional<std::int64_t> weight;  // Of each of its namespaces.
  std::optional<WhenFull> when_full;
  std::optional<Duration> overflow_after;
  std::optional<bool> takes_ownerless;
  Resources default_request;
};

}  // namespace sublet
