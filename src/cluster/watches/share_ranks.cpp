#include "cluster/watches/share_ranks.h"

#include "base/text.h"
#include "objects/lending_annotation.h"

namespace sublet::agent {

void ShareRanks::rank(Snapshot& snapshot) {
  const std::vector<const Pod*> batch = snapshot.batch_pods();
  const auto is_elsewhere = [&](const Pod* pod) { return pod->name.space != batch.front()->name.space; };
  if (!daemon_set_ || std::ranges::none_of(batch, is_elsewhere)) return;
  if (!order_) {
    watched_since_ = snapshot.now;
    order_.emplace(loop_, client_,
                   kube::Collection{fmt::format("/api/v1/namespaces/{}/configmaps", split(*daemon_set_, '/').front()),
                                    "configmaps",
                                    fmt::format("metadata.name={}", kSharesName),
                                    {"", {{"metadata", {{"name"}}}, {"data", {{kOverShareKey}}}}}},
                   [](const Tree& object, const std::string*) { return object["data"][kOverShareKey].text; });
  }
  if (!order_->is_whole() && snapshot.now - watched_since_ > 1min) {
    snapshot.problems.push_back(
        {.reason = "victims are chosen without regard to namespaces' shares: " + order_->problem().value_or(""),
         .kind = Skip::Kind::failed});
  }
  if (order_->entries().empty()) return;
  const std::vector<std::string_view> order = split(order_->entries().begin()->second.item, ' ');
  for (Pod& pod : snapshot.pods) {
    if (pod.is_batch()) pod.over_share = order.end() - std::ranges::find(order, pod.name.space);
  }
}

}  // namespace sublet::agent
