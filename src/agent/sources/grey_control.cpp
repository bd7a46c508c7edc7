#include "agent/sources/grey_control.h"

#include <algorithm>

#include "base/text.h"
#include "strategies/tuning/canary.h"

namespace sublet::agent {
namespace {

class CanaryPlugin : public GreyPlugin {
 public:
  Result<std::vector<Advice>> advise(const Pod& pod, const Policy& policy) override {
    return strategies::advice_of_canaries(pod, policy);
  }
};

}  // namespace

GreyControl GreyControl::standard() {
  GreyControl control;
  std::ignore = control.add("canary", std::make_unique<CanaryPlugin>());
  return control;
}

Result<> GreyControl::add(const std::string& name, std::unique_ptr<GreyPlugin> plugin) {
  if (std::ranges::count(members_, name, &Member::name) > 0) return fail("a plugin is already named {}", quote(name));
  members_.push_back({name, std::move(plugin)});
  if (context_) start(members_.back());
  return {};
}

Result<> GreyControl::remove(const std::string& name) {
  if (std::erase_if(members_, [&](const Member& member) { return member.name == name; }) > 0) return {};
  return fail("no plugin is named {}", quote(name));
}

void GreyControl::start(const GreyContext& context) {
  context_ = context;
  for (Member& member : members_) start(member);
}

void GreyControl::start(Member& member) const {
  member.started = member.plugin->set_up(*context_);
  if (member.started) member.started = member.plugin->run();
}

void GreyControl::advise(Snapshot& snapshot, const Policy& policy) {
  if (!context_) return;
  for (const auto& [name, plugin, started] : members_) {
    Result<> outcome = started;
    for (Pod& pod : snapshot.pods) {
      if (!started) break;
      auto advice = plugin->advise(pod, policy);
      if (advice) std::ranges::move(*advice, std::back_inserter(pod.advice));
      if (!advice && outcome) outcome = std::unexpected(advice.error().during("for {}", to_string(pod.name)));
    }
    if (outcome) continue;
    snapshot.problems.push_back(
        {.reason = fmt::format("the plugin {} is passed over: {}", name, outcome.error().message),
         .kind = Skip::Kind::failed});
  }
}

}  // namespace sublet::agent
