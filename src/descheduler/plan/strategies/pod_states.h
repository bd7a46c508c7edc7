#pragma once

#include "descheduler/plan/strategies/strategy.h"

// What the strategies that look at a pod alone share.
namespace sublet::descheduler {

// Which containers count, beside the regular ones.
struct Containers {
  bool init = false;
  bool ephemeral = false;
  bool ended = true;

  [[nodiscard]] bool include(const cluster::Status::Halt& halt) const {
    if (halt.exit_code && !ended) return false;
    return halt.kind == cluster::ContainerKind::regular ||
           (halt.kind == cluster::ContainerKind::init ? init : ephemeral);
  }

  // Null when none has one of the `reasons`.
  [[nodiscard]] const std::string* reason(const cluster::Pod& pod, const Names& reasons) const {
    for (const auto& halt : pod.status->halts) {
      if (include(halt) && lists(reasons, halt.reason)) return &halt.reason;
    }
    return nullptr;
  }

  // That of an ephemeral container never counts.
  [[nodiscard]] std::optional<std::int64_t> exit_code(const cluster::Pod& pod,
                                                      const std::vector<std::int64_t>& codes) const {
    for (const auto& halt : pod.status->halts) {
      if (Containers{init}.include(halt) && halt.exit_code && lists(codes, *halt.exit_code)) return halt.exit_code;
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
