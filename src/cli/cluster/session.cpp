#include "cli/cluster/session.h"

#include <algorithm>

namespace sublet::cli {
namespace {

constexpr std::size_t kAtOnce = 16;
constexpr std::int64_t kPageSize = 250;

}  // namespace

Result<std::unique_ptr<Session>> Session::open(const kube::ClientOptions& options, Duration patience) {
  auto session = std::make_unique<Session>();
  ASSIGN_OR_RETURN(session->client_, kube::Client::create(session->loop_, options));
  session->patience_ = patience;
  return session;
}

kube::Reply Session::ask(kube::Request request) {
  kube::Reply answer;
  request.timeout = std::min(request.timeout, patience_);
  client_->send(std::move(request), [&](const kube::Reply& reply) {
    answer = reply;
    loop_.stop();
  });
  loop_.run();
  return answer;
}

std::vector<kube::Reply> Session::ask_all(std::vector<kube::Request> requests) {
  std::vector<kube::Reply> replies(requests.size());
  for (std::size_t next = 0; next < requests.size();) {
    std::size_t awaited = 0;
    for (; awaited < kAtOnce && next < requests.size(); ++awaited, ++next) {
      requests[next].timeout = std::min(requests[next].timeout, patience_);
      client_->send(std::move(requests[next]), [&, index = next](const kube::Reply& reply) {
        replies[index] = reply;
        if (reply.ok()) std::string().swap(replies[index].body);
        if (--awaited == 0) loop_.stop();
      });
    }
    loop_.run();
  }
  return replies;
}

kube::Lister::Outcome Session::list(kube::Collection collection, std::function<void(const Tree&)> seen) {
  kube::Lister::Outcome outcome;
  collection.page_size = kPageSize;
  kube::Lister lister(*client_, std::move(collection));
  lister.list(std::move(seen), [&](const kube::Lister::Outcome& ended) {
    outcome = ended;
    loop_.stop();
  });
  loop_.run();
  return outcome;
}

}  // namespace sublet::cli
