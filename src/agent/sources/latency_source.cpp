#include <utility>

#include "agent/sources/latency_poller.h"
#include "agent/sources/source.h"

namespace sublet::agent {
namespace {

constexpr std::size_t kMostObjectives = 128;

std::string query_for(std::string query, const Pod& pod, const Node& node) {
  for (const auto& [name, value] : {std::pair<std::string_view, std::string_view>{"$namespace", pod.name.space},
                                    {"$pod", pod.name.name},
                                    {"$node", node.name}}) {
    for (std::size_t at = 0; (at = query.find(name, at)) != std::string::npos; at += value.size()) {
      query.replace(at, name.size(), value);
    }
  }
  return query;
}

// Follows the latency of each service that a policy gives an objective, and starts and stops fetching to match.
class LatencySource : public Source {
 public:
  explicit LatencySource(EventLoop& loop) : loop_(loop) {}
  void fill(Snapshot& snapshot, const Policy& policy, const StrategyState&) override;

 private:
  EventLoop& loop_;
  std::shared_ptr<void> turns_ = std::make_shared<char>();
  std::map<std::string, std::unique_ptr<LatencyPoller>> pollers_;  // By pod uid.
};

void LatencySource::fill(Snapshot& snapshot, const Policy& policy, const StrategyState&) {
  auto earlier = std::exchange(pollers_, {});
  for (Pod& pod : snapshot.pods) {
    const LatencyObjective* stated = objective_of(pod, policy);
    if (stated == nullptr || pod.address.empty() || !pod.usage.memory || pod.deleting) continue;
    if (pollers_.size() == kMostObjectives) {
      pod.latency = std::make_shared<Latency>(Latency{
          stated->target, stated->window, {}, fmt::format("a node follows at most {} objectives", kMostObjectives)});
      continue;
    }
    LatencyObjective objective = *stated;
    if (auto* asked = std::get_if<PrometheusQuery>(&objective.source))
      asked->query = query_for(asked->query, pod, snapshot.node);
    auto& poller = pollers_[pod.uid] = std::move(earlier[pod.uid]);
    if (!poller || !poller->follows(objective, pod.address)) {
      poller = std::make_unique<LatencyPoller>(loop_, turns_, std::move(objective), pod.address);
    }
    pod.latency = std::make_shared<Latency>(poller->latest());
  }
  for (const Pod& pod : snapshot.pods) {
    if (!pod.latency || pod.latency->problem.empty()) continue;
    snapshot.problems.push_back(
        {Target::of(pod), std::nullopt, "its latency is unknown: " + pod.latency->problem, Skip::Kind::failed});
  }
}

}  // namespace

std::unique_ptr<Source> make_latency_source(const SourceContext& context) {
  return std::make_unique<LatencySource>(context.loop);
}

}  // namespace sublet::agent
