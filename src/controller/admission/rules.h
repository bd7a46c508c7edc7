#pragma once

#include "controller/admission/onboarding.h"
#include "controller/fleet/policies.h"
#include "policy/foreign/colocation_profile.h"

namespace sublet::controller {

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
  [[nodiscard]] bool is_whole() const;
  [[nodiscard]] std::vector<std::string> problems() const;

 private:
  using Profile = std::optional<ColocationProfile>;

  const Policies& policies_;
  Callback changed_;
  kube::Cache<Labels> namespaces_;
  kube::Cache<Tree> limit_ranges_;
  kube::Cache<bool> quotas_;
  kube::Cache<PriorityClass> priority_classes_;
  std::optional<kube::Cache<Profile>> profiles_;
  bool has_all_policies_ = false;  // In `rules_`, which trails them.
  std::vector<AdmissionRule> rules_;
  std::vector<std::string> notes_;
};

}  // namespace sublet::controller
