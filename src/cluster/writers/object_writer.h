#pragma once

#include "kube/client.h"

namespace sublet::agent {

// The watch may simply not have shown our write yet. If somebody has undone it, this bounds the fight.
inline constexpr Duration kBeforeRepeating = 5s;

// Keeps one thing in the API server as we want it: one request at a time, backing off while they fail.
class ObjectWriter {
 public:
  // `ready` is called when a write that was held back could be tried. `what` is for people: "the NodeReport".
  ObjectWriter(EventLoop& loop, kube::Client& client, std::string what, Callback ready);

  // Sends it unless one is in flight, or the last failed just now or was sent within `gap`. `written` follows success.
  void write(kube::Request request, Duration gap, Callback written);
  // There is nothing to write, so the last failure no longer matters.
  void rest() { problem_.reset(); }

  [[nodiscard]] const std::optional<std::string>& problem() const { return problem_; }

 private:
  kube::Client& client_;
  std::string what_;
  Timer timer_;
  bool in_flight_ = false;
  Instant sent_at_;
  Duration back_off_{};
  std::optional<std::string> problem_;
};

}  // namespace sublet::agent
