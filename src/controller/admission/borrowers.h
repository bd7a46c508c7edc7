#pragma once

#include <set>

#include "kube/watch.h"
#include "model/pod.h"

namespace sublet::controller {

// What the unfinished pods of some namespaces borrow.
class Borrowers {
 public:
  // `seen` is told of each pod that borrows, before `changed` is.
  using Seen = std::function<void(const std::string& space, const std::string& uid)>;

  Borrowers(EventLoop& loop, kube::Client& client, Seen seen, Callback changed)
      : loop_(loop), client_(client), seen_(std::move(seen)), changed_(std::move(changed)) {}

  void follow(std::set<std::string> spaces);

  // Of a namespace that is followed. Nothing until its pods have been listed.
  [[nodiscard]] std::optional<Resources> sum_in(const std::string& space) const;
  [[nodiscard]] bool is_behind_in(const std::string& space) const;
  [[nodiscard]] bool is_whole() const;
  [[nodiscard]] std::vector<std::string> problems() const;

 private:
  struct Source {
    std::map<std::string, std::map<std::string, Resources>> pods;  // By namespace, and then by UID.
    std::optional<kube::Watch> watch;
  };

  void start(const std::string& space, Source& source);
  [[nodiscard]] const Source& source_of(const std::string& space) const;

  EventLoop& loop_;
  kube::Client& client_;
  Seen seen_;
  Callback changed_;
  std::map<std::string, Source> sources_;  // By namespace, or just one under "" for them all.
};

// An amount that is not set counts as zero.
Resources sum_of(const Resources& one, const Resources& other);

}  // namespace sublet::controller
