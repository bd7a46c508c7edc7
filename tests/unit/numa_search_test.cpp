#include <gtest/gtest.h>
#include <rapidcheck.h>

#include <cstdlib>

#include "brute_force.h"
#include "numa/manager.h"

namespace sublet::numa {
namespace {

constexpr const char* kTypes[] = {"memory", "hugepages-1Gi", "hugepages-2Mi"};

int from(int least, int most) { return *rc::gen::resize(rc::kNominalSize, rc::gen::inRange(least, most + 1)); }

// With gaps in its ids, and amounts small enough to tie.
Machine any_machine(int count, int types) {
  Machine machine;
  const int spread = from(0, 8);
  const int socket = from(1, 4);
  const bool is_irregular = from(0, 2) == 0;
  for (int at = 0, id = from(0, 1) * 40; at < count; ++at, id += from(1, 2)) {
    Node node{id, {}, {{kTypes[0], {8 + from(0, spread)}}}};
    for (int type = 1; type < types; ++type) node.totals.emplace_back(kTypes[type], Bytes{from(0, 3)});
    for (int other = 0; other < count; ++other) {
      node.distances.push_back((other == at                     ? 10
                                : other / socket == at / socket ? 12
                                                                : 20) +
                               (is_irregular ? from(0, 9) : 0));
    }
    machine.nodes.push_back(std::move(node));
  }
  return machine;
}

Settings any_settings() {
  return {from(0, 1) == 0 ? Binding::memory : Binding::cpus,
          from(0, 1) == 0 ? Topology::best_effort : static_cast<Topology>(from(0, 3)), from(0, 1) == 0,
          from(0, 1) == 0};
}

Claim any_claim(int number, int count, int types) {
  Claim claim{std::to_string(number)};
  const int inits = from(0, 1) * from(0, 3);
  const int parts = inits + from(1, 2);
  const int width = from(0, 1) == 0 ? 1 : from(1, count);
  for (int at = 0; at < parts; ++at) {
    const auto role = at >= inits ? Claim::Role::app : from(0, 2) == 0 ? Claim::Role::sidecar : Claim::Role::init;
    Claim::Part part{std::to_string(at), role, {{kTypes[0], {from(1, 8 * width)}}}};
    for (int type = 1; type < types; ++type) {
      if (from(0, 3) > 0) part.sizes.emplace_back(kTypes[type], Bytes{from(0, 2 * width)});
    }
    claim.parts.push_back(std::move(part));
  }
  return claim;
}

void check_hints(const Manager& manager, const BruteForce& brute, const Claim& claim) {
  const Hints hints(manager.ledger(), claim.parts.front().sizes);
  const std::vector<BruteForce::Offer> offers = brute.offers(claim.parts.front().sizes);
  std::size_t contained = 0;
  const Mask all = manager.ledger().all();
  for (Mask nodes = all; nodes != 0; nodes = (nodes - 1) & all) contained += hints.contains(nodes) ? 1U : 0U;
  RC_ASSERT(contained == offers.size());
  RC_ASSERT(std::ranges::all_of(offers, [&](const BruteForce::Offer& offer) {
    return hints.contains(offer.nodes) && hints.prefers(offer.nodes) == offer.is_preferred;
  }));
}

void check_ledger(const Manager& manager, const BruteForce& brute) {
  const NumaLedger& ledger = manager.ledger();
  Mask used = 0;
  for (const NumaLedger::Group& group : ledger.groups()) {
    RC_ASSERT((used & group.nodes) == Mask{0});
    used |= group.nodes;
    Vector held{};
    for (const auto& [uid, placement] : manager.placements()) {
      for (const Share& share : placement.shares)
        held = share.nodes == group.nodes ? held + *ledger.vector_of(share.sizes) : held;
    }
    RC_ASSERT(held == group.promised && covers(group.allocatable, held));
    for (const auto& [type, free] : ledger.sizes_of(ledger.free_in(group.nodes)))
      RC_ASSERT(free == brute.free_in(group.nodes, type));
  }
  RC_ASSERT(ledger.unused() == (ledger.all() & ~used));
}

void play(int count, int types) {
  const Machine machine = any_machine(count, types);
  const Settings settings = any_settings();
  Manager manager(machine, settings);
  BruteForce brute(machine, settings);
  for (int step = 0; step < 10; ++step) {
    const Claim claim = any_claim(step, count, types);
    check_hints(manager, brute, claim);
    const Placement& placement = manager.admit(claim);
    const auto refusal = brute.admit(claim);
    RC_ASSERT(refusal == (placement.refusal ? std::optional(placement.refusal->kind) : std::nullopt));
    RC_ASSERT(placement.shares == brute.shares[claim.uid] && placement.is_exact);

    const std::string uid = std::to_string(from(0, step));
    const int deed = from(0, 3);
    if (deed <= 1) {
      deed == 0 ? manager.remove(uid) : manager.remove(uid, "0");
      deed == 0 ? brute.remove(uid) : brute.remove(uid, "0");
    } else if (deed == 2) {
      Placements saved = manager.placements();
      manager = Manager(machine, settings);
      RC_ASSERT(manager.start(std::move(saved)).empty());
    }
    check_ledger(manager, brute);
  }
}

TEST(NumaProperty, AnySequenceGetsTheAnswersOfTheBruteForceSearch) {
  ::setenv("RC_PARAMS", "seed=1 max_success=500", 0);
  EXPECT_TRUE(rc::check([] {
    // Its cost is 2 to the power of nodes times types, so the largest machines come seldom.
    const int count = from(0, 9) == 0 ? from(8, 10) : from(1, 7);
    play(count, from(1, count <= 5 ? 3 : 2));
  }));
}

Machine even_machine(int count) {
  Machine machine;
  for (int id = 0; id < count; ++id) {
    machine.nodes.push_back({id, {}, {{kTypes[0], 10_GiB}, {kTypes[1], id % 2 == 0 ? 0_GiB : 4_GiB}}});
    for (int other = 0; other < count; ++other) machine.nodes.back().distances.push_back(10 + id * other * 7919 % 61);
  }
  return machine;
}

Claim claim_for(Bytes memory, Bytes pages) {
  return {"uid", {"shop", "db"}, {{"app", Claim::Role::app, {{kTypes[0], memory}, {kTypes[1], pages}}}}};
}

TEST(NumaSearch, AWidePodOnSixtyFourNodesGetsTheLowestOfTheNarrowest) {
  Manager manager(even_machine(64), {Binding::memory, Topology::restricted});
  // Ten odd nodes have the pages and 60Gi. Fifteen even ones have the rest.
  const Placement& placement = manager.admit(claim_for(210_GiB, 40_GiB));
  EXPECT_EQ(to_string(ids_of(placement.shares.at(0).nodes)), "0-20,22,24,26,28");
  EXPECT_TRUE(placement.is_exact);
}

TEST(NumaSearch, AtItsBoundItKeepsTheBestSoFarAndSaysSo) {
  Manager manager(even_machine(64), {Binding::memory, Topology::restricted, false, true});
  const Placement& placement = manager.admit(claim_for(210_GiB, 40_GiB));
  EXPECT_EQ(width_of(placement.shares.at(0).nodes), 25);
  EXPECT_FALSE(placement.is_exact);
}

TEST(NumaSearch, AtItsBoundWithNothingFoundItRefusesAndSaysSo) {
  // No sum beats another when each node's pages come out of the same memory.
  Machine machine = even_machine(64);
  for (Node& node : machine.nodes)
    node.totals[1].second = {(std::int64_t{node.id} * node.id * 2654435761) % (8_GiB).count};
  Manager manager(machine, {Binding::memory});
  const Placement& placement = manager.admit(claim_for(200_GiB, 120_GiB));
  EXPECT_EQ(placement.refusal.value().kind, Refusal::Kind::effort);
  EXPECT_TRUE(placement.refusal.value().reason.contains("stopped at its bound"));
  EXPECT_EQ(manager.ledger().unused(), machine.all());
}

TEST(NumaSearch, APodOfCountlessContainersIsRefusedAtOnce) {
  Claim claim = claim_for(1_MiB, 0_GiB);
  claim.parts.resize(5000, claim.parts[0]);
  EXPECT_EQ(Manager(even_machine(2), {Binding::memory}).admit(claim).refusal.value().kind, Refusal::Kind::effort);
}

TEST(NumaManager, NoneGivesNoShares) {
  const Claim claim = claim_for(1_GiB, 0_GiB);
  Manager none(even_machine(2), {});
  EXPECT_TRUE(none.admit(claim).shares.empty());
  const Manager pinning(even_machine(2), {.binding = Binding::cpus, .reserved = {{1, {{kTypes[0], 1_GiB}}}}});
  const NumaLedger& ledger = pinning.ledger();
  EXPECT_EQ(ledger.sizes_of(ledger.allocatable(1)), (Sizes{{kTypes[0], 5_GiB}, {kTypes[1], 4_GiB}}));
  EXPECT_EQ(Hints(ledger, claim.parts[0].sizes).around(0), (Hint{1, true}));
}

TEST(NumaManager, APlacementOutlivesAShrunkenNodeButNotOneThatHasGone) {
  Manager manager(even_machine(2), {Binding::memory});
  const Share whole{"app", 1, {{kTypes[0], 10_GiB + 42_MiB}}};
  const auto lost = manager.start({{"a", {{"shop", "a"}, {whole}, true}}, {"b", {{"shop", "b"}, {{"app", 4}}, true}}});
  EXPECT_EQ(lost, (std::vector<PodName>{{"shop", "b"}}));
  EXPECT_EQ(manager.placements().at("a").shares, std::vector{whole});
  EXPECT_EQ(manager.admit(claim_for(1_MiB, 0_GiB)).shares.at(0).nodes, Mask{2});
}

}  // namespace
}  // namespace sublet::numa
