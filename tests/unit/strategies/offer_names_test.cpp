// The offer under the batch names and Katalyst's.
#include <gtest/gtest.h>
#include <rapidcheck.h>

#include <filesystem>
#include <fstream>

#include "builders.h"
#include "objects/pod_reader.h"

namespace sublet {
namespace {

Pod borrower_of_both(const std::string& name, Bytes as_batch, Bytes as_reclaimed) {
  Pod pod = batch(name, 1_MiB);
  pod.lent.requests.memory = as_batch + as_reclaimed;
  pod.reclaimed.memory = as_reclaimed;
  return pod;
}

std::optional<Policy> lending_under(bool as_batch, bool as_reclaimed) {
  return Policy{.lending = {.names = {as_batch, as_reclaimed}}};
}

// A node whose status takes each offer at once.
struct Lender {
  using Memory = std::pair<std::optional<Bytes>, std::optional<Bytes>>;

  Lender() {
    snapshot.node.kubelet = Kubelet{};
    snapshot.node.cpu_used = 0_mcpu;
  }

  Memory offer(const std::optional<Policy>& policy, Plan plan = {.lendable = {2000_mcpu, 700_MiB}}) {
    plan.offer = propose("offer", snapshot, policy.value_or(state.guard), state, plan).offer;
    snapshot.node.kubelet->offered = plan.offer.amounts;
    return {plan.offer.amounts[NameSet::batch].memory, plan.offer.amounts[NameSet::reclaimed].memory};
  }

  Snapshot snapshot = node_with({});
  StrategyState state;
};

using Memory = Lender::Memory;

TEST(OfferNames, EachLeavesOutWhatIsHeldUnderTheOther) {
  Lender node;
  EXPECT_EQ(node.offer(lending_under(true, true)), Memory(700_MiB, 700_MiB));
  node.snapshot.pods = {borrower_of_both("a", 10_MiB, 0_MiB)};
  EXPECT_EQ(node.offer(lending_under(true, true)), Memory(700_MiB, 690_MiB)) << "however small";
  node.snapshot.pods.push_back(borrower_of_both("b", 0_MiB, 200_MiB));
  EXPECT_EQ(node.offer(lending_under(true, true)), Memory(500_MiB, 690_MiB));
  node.state = {};
  EXPECT_EQ(node.offer(lending_under(true, true), {.lendable = {2000_mcpu, 710_MiB}}), Memory(500_MiB, 690_MiB))
      << "a restart changes nothing";
}

TEST(OfferNames, ANameThatLeavesCoversItsPodsAndIsThenWithdrawn) {
  Lender node;
  node.snapshot.pods = {borrower_of_both("a", 100_MiB, 0_MiB), borrower_of_both("b", 0_MiB, 200_MiB)};
  node.offer(lending_under(true, true));
  EXPECT_EQ(node.offer(lending_under(true, false)), Memory(500_MiB, 200_MiB));
  EXPECT_EQ(node.offer(Policy{.lending = {.enabled = false}}), Memory(100_MiB, 200_MiB));
  node.snapshot.pods.pop_back();
  EXPECT_EQ(node.offer(Policy{.lending = {.enabled = false}}), Memory(100_MiB, std::nullopt));
}

TEST(OfferNames, APodUnderNamesThatWeNeverOfferedIsAnotherProducts) {
  Lender node;
  node.snapshot.pods = {borrower_of_both("theirs", 0_MiB, 200_MiB)};
  EXPECT_EQ(node.offer(lending_under(true, false)), Memory(500_MiB, std::nullopt));
  EXPECT_FALSE(node.snapshot.has_borrowers());
  EXPECT_EQ(node.offer(std::nullopt), Memory());
}

TEST(OfferNames, NothingIsSpareWhileAPressureActs) {
  Lender node;
  node.snapshot.pods = {borrower_of_both("a", 0_MiB, 200_MiB)};
  Plan plan{.lendable = {2000_mcpu, 700_MiB}, .pressures = {{.plugin = "any"}}};
  EXPECT_EQ(node.offer(lending_under(true, true), plan), Memory(500_MiB, 700_MiB));
  plan.pressures[0].acts = true;
  EXPECT_EQ(node.offer(lending_under(true, true), plan), Memory(0_MiB, 200_MiB));
}

TEST(OfferNames, NoCpuIsSpareWhileRequestsExceedWhatIsLendable) {
  Lender node;
  node.snapshot.pods = {batch("a", 1_MiB)};
  node.snapshot.pods[0].lent.requests.cpu = 1000_mcpu;
  node.offer(Policy{});
  node.offer(Policy{}, {.lendable = {1000_mcpu, 700_MiB}});
  EXPECT_EQ(node.snapshot.node.kubelet->offered[NameSet::batch].cpu, 2000_mcpu)
      << "a dip that requests fit in is waited out";
  node.offer(Policy{}, {.lendable = {999_mcpu, 700_MiB}});
  EXPECT_EQ(node.snapshot.node.kubelet->offered[NameSet::batch].cpu, 1000_mcpu);
}

TEST(OfferNames, UnderAnyHistoryPodsAreCoveredAndBothNamesHaveTheSameRoom) {
  ::setenv("RC_PARAMS", "seed=1 max_success=500", 0);
  EXPECT_TRUE(rc::check([] {
    const auto below = [](std::int64_t bound) {
      return *rc::gen::resize(rc::kNominalSize, rc::gen::inRange<std::int64_t>(0, bound));
    };
    Lender node;
    std::vector<Pod>& pods = node.snapshot.pods;
    for (int step = 0; step < 20; ++step) {
      node.snapshot.now += 1s * below(90);
      if (below(5) == 0) node.state = {};
      if (!pods.empty() && below(3) == 0) pods.erase(pods.begin());
      const Kubelet& before = *node.snapshot.node.kubelet;
      pods.push_back(borrower_of_both(std::to_string(step),
                                      1_MiB * (before.offered[NameSet::batch].memory ? below(2) * below(200) : 0),
                                      1_MiB * (before.offered[NameSet::reclaimed].memory ? below(2) * below(200) : 0)));
      const std::int64_t names = below(4);
      const auto policy = names == 0 ? std::nullopt : lending_under(names != 1, names != 2);
      const Bytes lendable = 1_MiB * below(1000);
      const auto [as_batch, as_reclaimed] = node.offer(policy, {.lendable = {2000_mcpu, lendable}});

      const Bytes held = *node.snapshot.borrowed().memory;
      const Bytes held_reclaimed = *node.snapshot.borrowed_under(NameSet::reclaimed).memory;
      const Bytes batch_room = as_batch.value_or(0_MiB) - (held - held_reclaimed);
      const Bytes reclaimed_room = as_reclaimed.value_or(0_MiB) - held_reclaimed;
      RC_ASSERT(std::min(batch_room, reclaimed_room) >= 0_MiB);
      if (names == 3) RC_ASSERT(batch_room == reclaimed_room);
      if (held > lendable) RC_ASSERT(std::max(batch_room, reclaimed_room) == 0_MiB);
    }
  }));
}

TEST(OfferNames, EachNameOfAPodHasItsOwnPeak) {
  const auto object = parse_json(R"({"metadata": {"name": "a"}, "spec": {
    "initContainers": [{"name": "first", "resources": {"limits": {"kubernetes.io/batch-cpu": "300"}}}],
    "containers": [{"name": "main",
                    "resources": {"limits": {"resource.katalyst.kubewharf.io/reclaimed_millicpu": "500"}}}]}})");
  Faults faults;
  const Pod pod = read_pod(Field(*object, "pod", faults)).pod;
  EXPECT_EQ(pod.lent.requests.cpu, 800_mcpu);
  EXPECT_EQ(pod.reclaimed.cpu, 500_mcpu);
}

TEST(LendingAnnotation, EachVersionIsReadAndWrittenAsItsSample) {
  const std::pair<const char*, Claim> rows[] = {
      {"lending-1.json", {{Resources{123_mcpu}}}},
      {"lending-2.json", {{Resources{123_mcpu}, Resources{.memory = 4_KiB}}}},
  };
  for (const auto& [name, claim] : rows) {
    std::ifstream file(std::filesystem::path(SUBLET_CHECKOUT) / "tests/data" / name);
    std::string sample;
    std::getline(file, sample);
    EXPECT_EQ(read_claim(sample), claim) << name;
    EXPECT_EQ(to_annotation(claim), sample);
  }
  const Claim only_reclaimed{{std::nullopt, Resources{}}};
  EXPECT_EQ(read_claim(*to_annotation(only_reclaimed)), only_reclaimed);
  EXPECT_EQ(read_claim("true"), Claim{{Resources{}}});
}

}  // namespace
}  // namespace sublet
