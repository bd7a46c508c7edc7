#pragma once

#include <memory>

#include "kube/auth/credentials.h"
#include "kube/request.h"

namespace sublet::kube {

// One attempt at a request. Destroying it abandons the attempt and closes its connection.
struct Transfer {
  Transfer() = default;
  Transfer(const Transfer&) = delete;
  Transfer& operator=(const Transfer&) = delete;
  virtual ~Transfer() = default;

  Reply reply;  // Its status is set once the headers are in. Its body grows, and may be taken from meanwhile.
  bool finished = false;
  bool tls_failed = false;
};

// HTTP/1.1, so that no two requests share a connection and a dead one takes only its own request with it.
class Transport {
 public:
  // `progressed` is called when any transfer may have changed. It may start and destroy transfers, and this.
  Transport(EventLoop& loop, const Config& config, Callback progressed);
  ~Transport();

  // `request` and this must outlive the transfer.
  std::unique_ptr<Transfer> start(const Request& request, const Credentials& credentials);

  // What broke one connection may have silently broken the idle ones: none of those is used again.
  void distrust_idle_connections();

 private:
  class Multi;

  const Config& config_;
  std::unique_ptr<Multi> multi_;
  std::unique_ptr<Multi> spare_;  // It has connections of its own.
  Instant reuse_from_;
};

}  // namespace sublet::kube
