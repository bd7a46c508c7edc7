#pragma once

#include "base/http/http_server.h"
#include "base/http/metric_set.h"
#include "controller/admission/caps.h"
#include "controller/admission/rules.h"
#include "controller/admission/unjudged_log.h"
#include "controller/fleet/reports.h"

namespace sublet::controller {

// Answers AdmissionReviews: /mutate onboards pods and keeps Jobs' retries, and /validate checks caps, agents' evictions
// and bindings.
class Reviewer {
 public:
  Reviewer(kube::Client& client, std::string own_namespace, const AdmissionRules& rules, Caps& caps,
           Borrowers& borrowers, const Reports& reports, UnjudgedLog& unjudged);

  void review(std::string_view path, std::string_view body, const HttpServer::Responder& respond);
  // For what is no review at all.
  HttpServer::Page refuse(int status, const std::string& why);
  void measure(MetricSet& metrics) const;

 private:
  class Answer;

  void count(std::string_view outcome, const std::string& why = "");
  void mutate(const Tree& request, const Answer& answer);
  void mutate_job(const Tree& request, const Answer& answer);
  void check_cap(const Tree& request, const Answer& answer);
  void check_eviction(const Tree& request, const Answer& answer);
  void check_binding(const Tree& request, const Answer& answer);
  // `judge` is given the pod that the request names, unless that has gone or cannot be had.
  void look_up_pod(const Tree& request, const Answer& answer, std::function<void(const Tree&)> judge);
  [[nodiscard]] bool is_off_limits(const std::string& space) const {
    return space == "kube-system" || space == own_namespace_;
  }

  kube::Client& client_;
  std::string own_namespace_;
  const AdmissionRules& rules_;
  Caps& caps_;
  Borrowers& borrowers_;
  const Reports& reports_;
  UnjudgedLog& unjudged_;
  std::map<std::string_view, std::int64_t> outcomes_;
  std::int64_t lookups_ = 0;  // In flight.
  kube::CallbackGuard guard_;
};

}  // namespace sublet::controller
