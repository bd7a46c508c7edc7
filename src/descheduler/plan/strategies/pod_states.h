#pragma once

#include "descheduler/plan/strategies/strategy.h"

// What the strategies that look at a pod alone share.
namespace sublet::descheduler {

// Which containers count, beside the regular ones.
struct Containers {
  bool init = false;
  bool ephemeral = false;
  bool ended = true;

  [[nodiscard]] bool include(const cluster::Status::Container& container) const {
    if (container.exit_code && !ended) return false;
    return container.kind == cluster::ContainerKind::regular ||
           (container.kind == cluster::ContainerKind::init ? init : ephemeral);
  }

  // Null when none has one of the `reasons`.
  [[nodiscard]] const std::string* reason(const cluster::Pod& pod, const Names& reasons) const {
    for (const auto& container : pod.status->containers) {
      if (include(container) && lists(reasons, container.reason)) return &container.reason;
    }
    return nullptr;
  }

  // That of an ephemeral container never counts.
  [[nodiscard]] std::optional<std::int64_t> exit_code(const cluster::Pod& pod,
                                                      const std::vector<std::int64_t>& codes) const {
    for (const auto& container : pod.status->containers) {
      if (Containers{init}.include(container) && container.exit_code && lists(codes, *container.exit_code))
        return container.exit_code;
    }
    return std::nullopt;
  }
};

inline std::vector<std::int64_t> read_exit_codes(const Field& list) {
  std::vector<std::int64_t> codes;
  for (const Field& item : list.items())
    codes.push_back(item.required("137").integer(INT32_MIN, INT32_MAX).value_or(0));
  return codes;
}

// A pod of unknown age is as new.
inline std::int64_t age_of(const cluster::Pod& pod, UnixSeconds now) { return now - pod.created.value_or(now); }

}  // namespace sublet::descheduler
