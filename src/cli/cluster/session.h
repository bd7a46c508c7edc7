#pragma once

#include <vector>

#include "kube/lister.h"

namespace sublet::cli {

// The API for a command that does one thing after another. Each call runs the loop until it has its answer.
class Session {
 public:
  // No request takes longer than `patience`, but for the pages of a list.
  static Result<std::unique_ptr<Session>> open(const kube::ClientOptions& options, Duration patience = 30s);

  kube::Reply ask(kube::Request request);
  // Several at a time.
  void ask_each(std::vector<kube::Request> requests, const std::function<void(std::size_t, const kube::Reply&)>& done);
  // The same. The replies are in the same order, and only a failure keeps its body.
  std::vector<kube::Reply> ask_all(std::vector<kube::Request> requests);
  kube::Lister::Outcome list(kube::Collection collection, std::function<void(const Tree&)> seen);

 private:
  EventLoop loop_;
  std::unique_ptr<kube::Client> client_;
  Duration patience_{};
};

}  // namespace sublet::cli
