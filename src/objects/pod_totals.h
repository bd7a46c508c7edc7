#pragma once

#include <algorithm>

#include "model/pod.h"

// How Kubernetes makes a pod's figures of its containers'.
namespace sublet {

// One resource over a pod's life: sidecars add to all that starts after them, and other init containers run alone.
template <class Quantity>
class Peak {
 public:
  void add(std::optional<Quantity> amount, bool keeps_running) {
    all_given_ = all_given_ && amount;
    if (!amount) return;
    peak_ = std::max(peak_.value_or(Quantity{}), running_ + *amount);
    if (keeps_running) running_ += *amount;
  }

  [[nodiscard]] std::optional<Quantity> as_request() const { return peak_; }
  [[nodiscard]] std::optional<Quantity> as_limit() const { return all_given_ ? peak_ : std::nullopt; }

 private:
  Quantity running_;
  std::optional<Quantity> peak_;
  bool all_given_ = true;
};

// To Kubernetes, a limit of zero is no limit.
inline Resources without_zeros(Resources limits) {
  if (limits.cpu == Millicores{}) limits.cpu.reset();
  if (limits.memory == Bytes{}) limits.memory.reset();
  return limits;
}

// The API server's rule, for a manifest that has not been through it.
class QosRule {
 public:
  void add(const Demand& demand) {
    const Resources requests = without_zeros(demand.requests);
    const Resources limits = without_zeros(demand.limits);
    asks_ = asks_ || requests != Resources{} || limits != Resources{};
    exact_ = exact_ && limits.cpu && limits.memory && requests == limits;
  }
  // Resources at pod level, if it has some, decide alone.
  [[nodiscard]] QosClass result(const Demand& whole) {
    if (whole.requests != Resources{}) (*this = {}).add(whole);
    return !asks_ ? QosClass::best_effort : exact_ ? QosClass::guaranteed : QosClass::burstable;
  }

 private:
  bool asks_ = false;
  bool exact_ = true;
};

}  // namespace sublet
