#pragma once

#include <set>

#include "kube/lister.h"
#include "kube/pacing.h"

namespace sublet::kube {

// None may destroy the watch.
struct WatchHandlers {
  std::function<void(const Tree& object)> changed;  // Added, modified, or seen in a list.
  std::function<void(const Tree& object)> deleted;
  std::function<void(const std::set<std::string>& uids)> listed;  // A whole list has been seen: all else has gone.
  std::function<void()> health_changed;                           // problem() has.
  // For a resource whose CRD need not be installed. A 404 is then no problem, and calls this. One server of several can
  // say so for a moment, so only after minutes of it is an empty list reported.
  std::function<void()> not_served;
};

// Lists a collection and follows it, for as long as it lives, whatever happens to the server.
class Watch {
 public:
  Watch(EventLoop& loop, Client& client, Collection collection, WatchHandlers handlers);
  ~Watch();

  // Why the handlers may be behind the server, if they may. A refusal names the verb and the resource.
  [[nodiscard]] const std::optional<std::string>& problem() const { return problem_; }
  [[nodiscard]] std::int64_t lists() const { return lists_; }

 private:
  void list();
  void take_list(const Lister::Outcome& outcome);
  void follow();
  void take_line(std::string_view line);
  void take_end(const Reply& reply);
  void await_resource();
  void retry(const Reply& reply, std::string_view verb);
  void report(std::optional<std::string> problem);

  Client& client_;
  WatchHandlers handlers_;
  Lister lister_;
  FieldMask event_mask_;
  Duration shortest_watch_;
  Backoff backoff_;
  std::string version_;  // Where to resume. Empty when a list is needed.
  std::set<std::string> listed_uids_;
  std::int64_t lists_ = 0;
  Client::Ticket ticket_ = 0;
  std::optional<Instant> opened_at_;
  std::optional<Instant> not_served_since_;
  std::optional<std::string> problem_;
  Timer resume_;
  Timer settled_;
};

}  // namespace sublet::kube
