#include "cluster/watches/foreign_agents.h"

#include <algorithm>

#include "base/log.h"

namespace sublet::agent {
namespace {

struct Traits {
  std::string_view label;
  std::string_view program;  // The label's value.
};

Traits traits_of(Product product) {
  return product == Product::koordinator ? Traits{"koord-app", "koordlet"} : Traits{"app", "katalyst-agent"};
}

// Anybody can write a label, and often name a namespace. Only a pod that is trusted with the node can mount these.
bool mounts_cgroups(const Tree& object) {
  return std::ranges::any_of(object["spec"]["volumes"].children, [](const Tree& volume) {
    std::string_view path = volume["hostPath"]["path"].text;
    if (path.ends_with('/')) path.remove_suffix(1);
    return path == "/sys" || path == "/sys/fs" || path == "/sys/fs/cgroup";
  });
}

}  // namespace

FieldMask host_paths_mask() { return {"volumes", {{"hostPath", {{"path"}}}}}; }

ForeignAgents::ForeignAgents(EventLoop& loop, const AgentOptions& options, Handlers handlers)
    : options_(options), handlers_(std::move(handlers)), timer_(loop, [this] { expire(); }) {}

void ForeignAgents::take_pod(const PodObject& pod, const Tree& object) {
  drop_pod(pod.pod.uid);
  if (pod.has_finished() || !mounts_cgroups(object)) return;
  for (const Product product : options_.reads) {
    const auto [label, program] = traits_of(product);
    if (object["metadata"]["labels"][label].text != program) continue;
    const bool is_new = !runs(product);
    foreign_agents_[product].pods[pod.pod.uid] = pod.pod.name;
    if (is_new) handlers_.changed(product);
  }
}

void ForeignAgents::drop_pod(const std::string& uid) {
  for (auto& [product, foreign_agent] : foreign_agents_) {
    if (foreign_agent.pods.erase(uid) == 0) continue;
    foreign_agent.gone_at = Clock::now();
    timer_.fire_within(options_.takeover_delay);
  }
}

void ForeignAgents::recall(Product product) {
  foreign_agents_[product].gone_at = Clock::now();
  timer_.fire_within(options_.takeover_delay);
}

void ForeignAgents::expire() {
  for (const Product product : options_.reads) {
    const auto found = foreign_agents_.find(product);
    if (found == foreign_agents_.end() || !found->second.pods.empty()) continue;
    const Duration left = found->second.gone_at + options_.takeover_delay - Clock::now();
    if (left > 0s || !handlers_.knows_the_pods()) {
      timer_.fire_within(left > 0s ? left : 1s);
      continue;
    }
    foreign_agents_.erase(found);
    log::info("{} has gone{}", traits_of(product).program,
              any() || options_.dry_run ? "" : ", so this agent takes over");
    handlers_.changed(product);
  }
}

std::vector<Skip> ForeignAgents::skips() const {
  std::vector<Skip> skips;
  for (const auto& [product, foreign_agent] : foreign_agents_) {
    const std::string news = foreign_agent.pods.empty()
                                 ? "has just gone and may come back"
                                 : fmt::format("runs here as {}", to_string(foreign_agent.pods.begin()->second));
    skips.push_back({.reason = fmt::format("{} {}, so this agent stays in dry run", traits_of(product).program, news),
                     .kind = Skip::Kind::replaced});
  }
  return skips;
}

}  // namespace sublet::agent
