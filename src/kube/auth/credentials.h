#pragma once

#include <memory>
#include <optional>
#include <string>

#include "base/worker.h"
#include "kube/auth/config.h"
#include "kube/callback_guard.h"

namespace sublet::kube {

// All but the token are PEM. Any may be empty.
struct Credentials {
  std::string authority;
  std::string certificate;
  std::string key;
  std::string token;

  friend bool operator==(const Credentials&, const Credentials&) = default;
};

// Reads the files that `config` names. Blocks.
Result<Credentials> read_credentials(const Config& config);

struct Lease {
  Credentials credentials;
  Instant expiry = Instant::max();
};

// Blocks until the plugin ends, a minute passes, or the descriptor `stopping` can be read.
Result<Lease> run_exec_plugin(const Config& config, const std::string& authority, int stopping);

// Keeps credentials fresh. Files are read, and the exec plugin is run, on a thread of its own.
class CredentialCache {
 public:
  // `first` is from read_credentials. `renewed` is called when current() is worth asking again.
  CredentialCache(EventLoop& loop, const Config& config, Credentials first, Callback renewed);
  ~CredentialCache();

  // Null while there are none to use until a renewal ends. An error for a while after the plugin has failed.
  Result<std::shared_ptr<const Credentials>> current();

  // The server refused these, or they did not vouch for the server.
  void doubt(const std::shared_ptr<const Credentials>& used);

 private:
  void renew();
  void take(Result<Lease> lease);

  const Config& config_;
  Callback renewed_;
  std::shared_ptr<const Credentials> credentials_;
  Instant expiry_;
  Instant read_at_;
  Instant quiet_until_;  // Limits how often the plugin runs.
  std::optional<Error> failure_;
  bool renewing_ = false;
  Fd stopping_;
  CallbackGuard guard_;
  EventLoop& loop_;
  std::optional<Worker> worker_;  // A client with nothing to renew needs no thread.
};

}  // namespace sublet::kube
