#pragma once

#include "agent/workload.h"

namespace sublet::agent {

// All that runs here. A platform adds workloads of one kind, under keys of its choosing, and gets that kind back.
class Workloads {
 public:
  template <class Kind>
  Kind& add(const std::string& key, std::unique_ptr<Kind> workload) {
    remove(key);
    return static_cast<Kind&>(*(by_key_[key] = std::move(workload)));
  }
  void remove(const std::string& key);

  // Each gives null if there is none.
  template <class Kind>
  [[nodiscard]] Kind* with_key(const std::string& key) const {
    const auto found = by_key_.find(key);
    return found != by_key_.end() ? static_cast<Kind*>(found->second.get()) : nullptr;
  }
  // By the names that describe() gave last.
  template <class Kind = Workload>
  [[nodiscard]] Kind* find(const PodName& name) const {
    const auto found = by_name_.find(name);
    return found != by_name_.end() ? static_cast<Kind*>(found->second) : nullptr;
  }
  [[nodiscard]] std::optional<PodName> name_of(const std::string& uid) const;

  template <class Kind = Workload>
  [[nodiscard]] auto all() const {
    std::vector<std::reference_wrapper<Kind>> workloads;
    workloads.reserve(by_key_.size());
    for (const auto& [key, workload] : by_key_) workloads.emplace_back(static_cast<Kind&>(*workload));
    return workloads;
  }

  // Samples each one's memory, and gives them as strategies see them.
  std::vector<Pod> describe(const Policy& policy, Instant now);
  // True if that changes what is known of any.
  bool follow(const std::vector<Probe>& probes);

 private:
  std::map<std::string, std::unique_ptr<Workload>> by_key_;
  std::map<PodName, Workload*> by_name_;
};

}  // namespace sublet::agent
