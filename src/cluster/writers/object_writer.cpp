#include "cluster/writers/object_writer.h"

#include <algorithm>

#include "base/log.h"

namespace sublet::agent {

ObjectWriter::ObjectWriter(EventLoop& loop, kube::Client& client, std::string what, Callback ready)
    : client_(client), what_(std::move(what)), timer_(loop, std::move(ready)) {}

void ObjectWriter::write(kube::Request request, Duration gap, Callback written) {
  if (in_flight_) return;
  const Duration wait = sent_at_ + std::max(gap, back_off_) - Clock::now();
  if (wait > 0s) return timer_.fire_within(wait);
  in_flight_ = true;
  sent_at_ = Clock::now();
  request.timeout = 10s;
  client_.send(std::move(request), [this, written = std::move(written)](const kube::Reply& reply) {
    in_flight_ = false;
    timer_.fire_within(0s);
    if (reply.ok()) {
      back_off_ = {};
      problem_.reset();
      return written();
    }
    back_off_ = std::max(std::clamp<Duration>(back_off_ * 2, 1s, 30s), reply.retry_after.value_or(0s));
    const std::string problem = fmt::format("cannot write {}: {}", what_, reply.message());
    if (std::exchange(problem_, problem) != problem) log::warning("{}", problem);
  });
}

}  // namespace sublet::agent
