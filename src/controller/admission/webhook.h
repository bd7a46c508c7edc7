#pragma once

#include "controller/admission/certificates.h"
#include "controller/admission/registration.h"
#include "controller/admission/reviewer.h"

namespace sublet::controller {

// The admission webhook's parts, put together. Every replica serves it.
class Webhook {
 public:
  Webhook(EventLoop& loop, kube::Client& client, const ControllerOptions& options, const AdmissionRules& rules,
          const Reports& reports, Borrowers& borrowers);

  Result<> start();
  void tend(bool is_leading);

  // It can answer, if perhaps from an old view.
  [[nodiscard]] bool is_ready() const;
  [[nodiscard]] std::vector<std::string> problems() const;
  void measure(MetricSet& metrics) const;

 private:
  [[nodiscard]] std::string registered_bundle() const;

  EventLoop& loop_;
  const ControllerOptions& options_;
  const Reports& reports_;
  UnjudgedLog unjudged_;
  std::map<std::string_view, std::int64_t> losses_;  // By reason.
  Caps caps_;
  Certificates certificates_;
  Registration mutating_;
  Registration validating_;
  Result<> certified_;
  std::unique_ptr<HttpServer> server_;
  Reviewer reviewer_;  // It goes before the server, which its answers need.
};

}  // namespace sublet::controller
