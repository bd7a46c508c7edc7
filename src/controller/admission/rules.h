#pragma once

#include "controller/admission/onboarding.h"
#include "controller/fleet/policies.h"
#include "policy/foreign/colocation_profile.h"

namespace sublet::controller {

// The most that a namespace may borrow.
struct Cap {
  Resources most;
  bool cpu_is_quota = false;  // It comes from a ResourceQuota, and not from a policy.
  bool memory_is_quota = false;
};

// The rules for new pods, and what they need to know of the cluster.
class AdmissionRules {
 public:
  AdmissionRules(EventLoop& loop, kube::Client& client, const Policies& policies, bool reads_profiles,
                 Callback changed);

  // Call when the policies have changed. A rule that has gone bad stays as it last was.
  void revise();

  // The weakest first.
  [[nodiscard]] const std::vector<AdmissionRule>& all() const { return rules_; }
  [[nodiscard]] AdmissionContext context_of(const std::string& space) const;
  [[nodiscard]] Cap cap_of(const std::string& space) const;
  [[nodiscard]] std::map<std::string, std::int64_t> weights() const;
  [[nodiscard]] bool has_namespace(const std::string& space) const { return namespaces_.find(space) != nullptr; }
  [[nodiscard]] bool is_whole() const;
  [[nodiscard]] std::vector<std::string> problems() const;

 private:
  using Profile = std::optional<ColocationProfile>;

  const Policies& policies_;
  Callback changed_;
  kube::Cache<Labels> namespaces_;
  kube::Cache<Tree> limit_ranges_;
  kube::Cache<Resources> quotas_;
  kube::Cache<PriorityClass> priority_classes_;
  std::optional<kube::Cache<Profile>> profiles_;
  bool has_all_policies_ = false;  // In `rules_`, which trails them.
  std::vector<AdmissionRule> rules_;
  std::map<std::string, Resources> caps_;  // Of the policies, by namespace.
  std::vector<std::string> notes_;
};

}  // namespace sublet::controller
