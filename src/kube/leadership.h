#pragma once

#include "kube/callback_guard.h"
#include "kube/client.h"
#include "syntax/tree.h"

namespace sublet::kube {

// The host's name, and something random.
std::string unique_identity();

struct Candidacy {
  std::string space;
  std::string name;      // Of the Lease.
  std::string identity;  // Unique to this process.
  Duration lease{};      // How long others wait, from when they saw the last renewal.
  Duration renew_deadline{};
  Duration retry_period{};
};

// Stands for a Lease for as long as it lives, under the same rules as Kubernetes' own components. No clock but our
// own is compared with anything.
class Leadership {
 public:
  // `elected` is called each time that we come to lead.
  Leadership(EventLoop& loop, Client& client, Candidacy candidacy, Callback elected);

  // Ask before each act. It turns false by itself, well before another can take the Lease.
  [[nodiscard]] bool is_leading() const { return Clock::now() < leading_until_; }
  // Stops standing, and hands the Lease back so that a successor need not wait.
  void resign(Callback done);
  [[nodiscard]] const std::optional<std::string>& problem() const { return problem_; }

 private:
  void look();
  void consider(const Reply& reply, Instant asked_at);
  void take(const Reply& reply, Instant asked_at);
  void fail_round(const Reply& reply, std::string_view verb);
  void stand_by();
  [[nodiscard]] bool is_anothers_term() const;
  [[nodiscard]] Request write_of(const std::string& holder) const;
  [[nodiscard]] std::string path() const;

  Client& client_;
  Candidacy candidacy_;
  Callback elected_;
  Tree lease_;  // As last seen. Null when there is none.
  Instant changed_at_;
  Instant leading_until_;
  std::optional<std::string> problem_;
  bool is_writing_ = false;
  Callback resigned_;
  Timer timer_;
  CallbackGuard guard_;
};

}  // namespace sublet::kube
