#pragma once

#include "base/http/tls.h"
#include "controller/options.h"
#include "kube/cache.h"

namespace sublet::controller {

// What the webhook serves with: given files, or else certificates of our own in a Secret. A new one of those is served
// only once the API servers have had time to trust it, so no call fails for a rotation.
class Certificates {
 public:
  Certificates(EventLoop& loop, kube::Client& client, const ControllerOptions& options);

  // `registered` is the bundle that the API servers have. A failure leaves the identity as it was.
  // A Secret that was deleted is made again, for the MutatingWebhookConfiguration of `owner_uid`.
  Result<> tend(bool is_leading, const std::string& registered, const std::string& owner_uid);

  // Null until there is one.
  [[nodiscard]] const TlsIdentity& identity() const { return identity_; }
  // What the API servers should have. Empty when that is not ours to say.
  [[nodiscard]] std::string bundle() const;

 private:
  struct Held {
    KeyPair pair;
    TlsIdentity identity;
  };

  struct Stored {
    Held newest;
    Held previous;
  };

  static Stored read_secret(const Tree& object, const Stored* before);
  Result<> follow_files();
  Result<> renew(const KeyPair& outgoing, const std::string& owner_uid);

  kube::Client& client_;
  const ControllerOptions& options_;
  std::string host_;
  std::optional<kube::Cache<Stored>> secret_;
  KeyPair files_;
  KeyPair served_;  // Of our own. It has to stay trusted if the Secret is lost.
  TlsIdentity identity_;
  std::string trusted_;  // The newest certificate that has been seen registered, and since when.
  Instant trusted_since_;
  Instant renew_after_;
  Result<> last_write_;
  kube::CallbackGuard guard_;
};

}  // namespace sublet::controller
