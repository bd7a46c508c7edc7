#include <algorithm>
#include <set>

#include "base/quantity.h"
#include "base/text.h"
#include "builders.h"
#include "properties.h"
#include "strategies/decide.h"
#include "syntax/parser.h"
#include "syntax/printer.h"

namespace sublet {
namespace {

// A node between 80% and 100% full, of which batch holds any part.
Snapshot any_node() {
  std::vector<Pod> pods;
  Bytes left = 800_MiB + 1_MiB * below(200);
  for (std::int64_t count = below(8); count > 0; --count) {
    const Bytes memory = std::min(left, 10_MiB * (1 + below(12)));
    pods.push_back(batch(std::to_string(count), memory, static_cast<std::int32_t>(below(3))));
    left -= memory;
  }
  pods.push_back(service("web", left));
  return node_with(pods);
}

TEST(Property, EvictionClosesTheGapWithNoNeedlessVictim) {
  check([] {
    const Snapshot snapshot = any_node();
    const Bytes used = *snapshot.node.memory[0].used;
    const auto names = evicted(strategies::decide(snapshot, Policy{}, {}).plan);
    Bytes freed;
    Bytes smallest = 1000_MiB;
    for (const std::string& name : names) {
      const Pod& victim = *std::ranges::find(snapshot.pods, name, &Pod::uid);
      RC_ASSERT(victim.is_batch());
      freed += *victim.usage.memory;
      smallest = std::min(smallest, *victim.usage.memory);
    }
    const Bytes of_service = *snapshot.pods.back().usage.memory;
    RC_ASSERT(used >= 900_MiB || names.empty());
    RC_ASSERT(used < 900_MiB || used - freed <= std::max(890_MiB, of_service));
    RC_ASSERT(names.empty() || used - freed + smallest > 890_MiB);
  });
}

TEST(Property, RequestsEndWithinTheirLimitsAtThePolicysPaceWithNoNeedlessVictim) {
  check([] {
    Policy policy;
    policy.eviction.per_minute = static_cast<std::int32_t>(1 + below(3));
    configure(policy, "eviction: {reclaimedResources: {tolerance: 20s, cpu: {above: 100%}, memory: {above: 100%}}}");
    Snapshot snapshot = node_with({});
    const Resources& lendable = snapshot.node.reported.emplace(Millicores{below(4000)}, 1_MiB * below(800));
    for (std::int64_t count = below(9); count > 0; --count) {
      Pod& pod = snapshot.pods.emplace_back(batch(std::to_string(count), 0_MiB, static_cast<std::int32_t>(below(2))));
      pod.lent.requests = {Millicores{below(1000)}, 1_MiB * below(200)};
      pod.owner = std::to_string(below(3));
    }
    const auto fits = [&](const Snapshot& of) {
      return of.borrowed().cpu <= lendable.cpu && of.borrowed().memory <= lendable.memory;
    };

    Snapshot steady = snapshot;
    steady.steady = true;
    const std::vector<std::string> planned = evicted(strategies::decide(steady, policy, {}).plan);
    for (Pod& pod : steady.pods) pod.deleting = std::ranges::count(planned, pod.uid) > 0;
    RC_ASSERT(fits(steady));
    for (Pod& pod : steady.pods) {
      if (!std::exchange(pod.deleting, false)) continue;
      RC_ASSERT(!fits(steady));
      pod.deleting = true;
    }

    StrategyState state;
    std::vector<std::pair<Duration, std::string>> gone;
    for (Duration elapsed{}; elapsed < 9min && !fits(snapshot); elapsed += 10s, snapshot.now += 10s) {
      strategies::Decision decision = strategies::decide(snapshot, policy, std::move(state));
      state = std::move(decision.state);
      for (const std::string& name : evicted(decision.plan)) {
        Pod& victim = *std::ranges::find(snapshot.pods, name, &Pod::uid);
        RC_ASSERT(elapsed >= 20s && !std::exchange(victim.deleting, true));
        std::int32_t in_last_minute = 1;
        for (const auto& [at, owner] : gone) {
          RC_ASSERT(owner != victim.owner || elapsed - at >= 30s);
          in_last_minute += elapsed - at < 1min ? 1 : 0;
        }
        RC_ASSERT(in_last_minute <= policy.eviction.per_minute);
        gone.emplace_back(elapsed, victim.owner);
      }
    }
    RC_ASSERT(fits(snapshot));
  });
}

TEST(Property, APlanWritesEachKnobOnceAndIgnoresTheOrderOfPods) {
  check([] {
    Snapshot snapshot = any_node();
    const Plan plan = strategies::decide(snapshot, Policy{}, {}).plan;
    std::ranges::reverse(snapshot.pods);
    const Plan reversed = strategies::decide(snapshot, Policy{}, {}).plan;
    RC_ASSERT(evicted(plan) == evicted(reversed));
    std::set<std::pair<Target, Knob>> knobs;
    for (const Write& write : plan.writes) {
      RC_ASSERT(knobs.emplace(write.target, write.knob).second);
      RC_ASSERT(write.target.pod.name != "web");
      const bool same = value_of(reversed, write.target, write.knob) == write.value;
      RC_ASSERT(same);
    }
  });
}

TEST(Property, TheOfferNeverFallsBelowWhatPodsHoldAndNoBoundBelowWhatTheyUse) {
  check([] {
    StrategyState state;
    Resources offered;
    for (Duration elapsed{}; elapsed < 3min; elapsed += 20s + 1s * below(40)) {
      Snapshot snapshot = any_node();
      snapshot.now += elapsed;
      snapshot.node.cpu_used = Millicores{below(4000)};
      snapshot.node.kubelet = Kubelet{.offered = {{offered}}};
      Bytes in_group;
      for (Pod& pod : snapshot.pods) {
        if (!pod.is_batch()) continue;
        pod.lent.requests = {Millicores{below(2000)}, 1_MiB * below(200)};
        pod.qos_class = QosClass::best_effort;
        pod.deleting = below(4) == 0;
        in_group += *pod.usage.memory;
      }
      const auto [plan, next] = strategies::decide(snapshot, Policy{}, state);
      state = next;
      offered = plan.offer.amounts[NameSet::batch];
      RC_ASSERT(*offered.cpu >= *snapshot.borrowed().cpu);
      RC_ASSERT(*offered.memory >= *snapshot.borrowed().memory);
      RC_ASSERT(std::get<Bytes>(*value_of(plan, Target::best_effort_group(), Knob::memory_limit)) > in_group);
    }
  });
}

TEST(Property, AQuantityIsTheSameInEverySpelling) {
  check([] {
    const std::int64_t kibibytes = below(std::int64_t{1} << 30);
    const std::int64_t bytes = kibibytes * 1024;
    for (const std::string& text :
         {fmt::format("{}Ki", kibibytes), fmt::format("{}000m", bytes),
          fmt::format("{}.{:03}k", bytes / 1000, bytes % 1000), fmt::format("{}0e-1", bytes)}) {
      RC_ASSERT(parse_kubernetes_memory(text).value().count == bytes);
    }
  });
}

TEST(Property, AnyBytesBecomeHarmlessTextThatSurvivesBothFormats) {
  check([] {
    std::string bytes = "\xf0\x9f\x98\x80";
    for (std::int64_t count = below(24); count > 0; --count) bytes += static_cast<char>(below(256));
    const std::string text = printable(bytes);
    RC_ASSERT(std::ranges::none_of(text, [](unsigned char byte) { return byte < 0x20 || byte == 0x7f; }));
    RC_ASSERT(printable(text) == text);
    const auto tree = Tree::map({{"text", text}});
    RC_ASSERT(parse_document(to_json(tree), "f").value()["text"].text == text);
    RC_ASSERT(parse_document(to_yaml(tree), "f").value()["text"].text == text);
  });
}

}  // namespace
}  // namespace sublet
