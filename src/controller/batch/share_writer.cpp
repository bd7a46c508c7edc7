#include "controller/batch/share_writer.h"

#include "base/text.h"
#include "objects/lending_annotation.h"
#include "syntax/printer.h"

namespace sublet::controller {

void ShareWriter::publish(std::vector<std::string> over) {
  constexpr std::size_t kMostNamed = 50;
  constexpr Duration kBetweenWrites = 15s;
  over.resize(std::min(over.size(), kMostNamed));
  if (over == written_ || Clock::now() < write_after_) return;
  // Saying that nobody is over, as a new leader does, holds up no news.
  write_after_ = Clock::now() + (over.empty() ? 1s : kBetweenWrites);
  client_.send({.method = "PATCH",
                .path = fmt::format("/api/v1/namespaces/{}/configmaps/{}?fieldManager=sublet", space_, kSharesName),
                .body = to_json_line(Tree::map({{"data", Tree::map({{kOverShareKey, join(over, " ")}})}})),
                .content_type = "application/merge-patch+json"},
               guard_.wrap([this, over](const kube::Reply& reply) {
                 problem_ = reply.ok() ? std::nullopt : std::optional(explain(reply, "patch", "configmaps"));
                 reply.ok() ? void(written_ = over) : void(write_after_ = Clock::now() + 5s);
               }));
}

}  // namespace sublet::controller
