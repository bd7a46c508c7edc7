#pragma once

#include <vector>

#include "kube/callback_guard.h"
#include "kube/client.h"

namespace sublet::kube {

struct Permission {
  std::string verb;
  std::string group;
  std::string resource;
  std::string subresource;
};

// Asks the server whether we may do what we shall need to, so that a gap shows before it matters. It asks again
// every 10 s while anything is missing or unknown, and otherwise only when told to.
class Permissions {
 public:
  Permissions(EventLoop& loop, Client& client, std::vector<Permission> needed);

  // Call after a 403. However often it is called, the server is asked once in 10 s at most.
  void check_again();
  // One line for each, like: no permission to create pods/eviction. Until the first answers, a line that says so.
  [[nodiscard]] std::vector<std::string> problems() const;

 private:
  struct Question {
    Permission permission;
    std::optional<bool> allowed;  // The last answer stands while the server is away.
  };

  void ask();
  void take(Question& question, const Reply& reply);

  Client& client_;
  std::vector<Question> questions_;
  std::size_t awaited_ = 0;
  std::string failure_ = "no answer yet";
  Instant quiet_until_;
  Timer timer_;
  CallbackGuard guard_;
};

}  // namespace sublet::kube
