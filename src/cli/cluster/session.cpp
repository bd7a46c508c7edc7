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

void Session::ask_each(std::vector<kube::Request> requests,
                       const std::function<void(std::size_t, const kube::Reply&)>& done) {
  std::size_t sent = 0;
  std::size_t answered = 0;
  const Callback send_next = [&] {
    requests[sent].timeout = std::min(requests[sent].timeout, patience_);
    client_->send(std::move(requests[sent]), [&, index = sent](const kube::Reply& reply) {
      done(index, reply);
      if (++answered == requests.size()) loop_.stop();
      if (sent < requests.size()) send_next();
    });
    ++sent;
  };
  while (sent < std::min(kAtOnce, requests.size())) send_next();
  if (!requests.empty()) loop_.run();
}

std::vector<kube::Reply> Session::ask_all(std::vector<kube::Request> requests) {
  std::vector<kube::Reply> replies(requests.size());
  ask_each(std::move(requests), [&](std::size_t index, const kube::Reply& reply) {
    replies[index] = reply;
    if (reply.ok()) std::string().swap(replies[index].body);
  });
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
