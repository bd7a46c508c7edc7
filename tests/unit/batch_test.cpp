#include "builders.h"
#include "controller/batch/predecessors.h"
#include "controller/batch/room.h"
#include "objects/batch_usage.h"
#include "properties.h"

namespace sublet::controller {
namespace {

using Fit = Room::Fit;

constexpr Room::Time kStart{Instant(1h), 1000};

Room::Time after(Duration time) { return {kStart.now + time, kStart.date + time / 1s}; }
Ask cores(std::int64_t count) { return {{1000_mcpu * count, 1_MiB}}; }

Room room_of(std::initializer_list<std::int64_t> nodes) {
  Room room([](const std::string&) { return true; });
  for (char name = 'a'; const std::int64_t count : nodes) {
    room.set_node({name}, Lender{{{"name", {name}}}, {}, {{Amounts{1000_mcpu * count, 1_GiB}}}});
    ++name;
  }
  room.tend(kStart);
  return room;
}

BatchPod borrower(const std::string& space, const std::string& name, const Ask& ask, std::string node = "") {
  return {.name = {space, name},
          .uid = space + name,
          .node = std::move(node),
          .owner = {.kind = "Job", .uid = "job", .replaces_pods = true},
          .created = kStart.date,
          .ask = std::make_shared<Ask>(ask),
          .borrows = true,
          .is_onboarded = true};
}

TEST(Room, CountsAPodOnceFromItsAdmissionToItsEnd) {
  Room room = room_of({2});
  const BatchPod pod = borrower("ci", "one", cores(1));
  const auto has_one_core_left = [&] {
    return room.fit("ci", cores(1)) == Fit::fits && room.fit("ci", cores(2)) == Fit::no_room;
  };
  room.promise("ci", pod.owner.lineage("ci"), cores(1), kStart.now);
  EXPECT_TRUE(has_one_core_left());
  room.take(pod, kStart);
  EXPECT_TRUE(has_one_core_left());
  room.take(borrower("ci", "one", cores(1), "a"), kStart);
  room.tend(after(1min));
  EXPECT_TRUE(has_one_core_left());
  room.drop(pod.uid);
  EXPECT_EQ(room.fit("ci", cores(2)), Fit::fits);
}

TEST(Room, FollowsANodesLabelsTaintsAndEnd) {
  Room room = room_of({2});
  Ask ask = cores(1);
  ask.placement.node_selector = {{{"pool", {"ci"}}}};
  Lender lender{{{"pool", "ci"}}, {}, {{cores(2).amounts}}};
  EXPECT_EQ(room.fit("ci", ask), Fit::no_lender);
  room.set_node("a", lender);
  EXPECT_EQ(room.fit("ci", ask), Fit::fits);
  room.set_node("a", std::nullopt);
  room.tend(kStart);
  EXPECT_EQ(room.fit("ci", ask), Fit::no_lender);
  room.set_node("a", lender);
  EXPECT_EQ(room.fit("ci", ask), Fit::fits);
  lender.taints = {{"gpu", "", "NoSchedule"}};
  room.set_node("a", lender);
  EXPECT_EQ(room.fit("ci", ask), Fit::no_lender);
}

TEST(Room, FreesWhatWasPromisedInVainOrTheSchedulerWillNotUse) {
  Room room = room_of({2});
  room.promise("ci", "refused later", cores(1), kStart.now);
  BatchPod stuck = borrower("ci", "stuck", cores(1));
  stuck.is_unschedulable = true;
  room.take(stuck, kStart);
  EXPECT_EQ(room.fit("ci", cores(1)), Fit::no_room);
  room.tend(after(30s));
  room.tend(after(31s));
  EXPECT_EQ(room.fit("ci", cores(2)), Fit::fits);
}

TEST(Room, KeepsRoomBackOnlyForANamespaceThatHasLessAndCouldUseIt) {
  Room room = room_of({4, 1});
  room.take(borrower("rich", "held", cores(3), "a"), kStart);
  BatchPod turned_away = borrower("poor", "ordinary", cores(2), "elsewhere");
  turned_away.borrows = false;
  room.take(turned_away, kStart);
  room.tend(kStart);
  Ask on_a = cores(1);
  on_a.placement.node_selector = {{{"name", {"a"}}}};
  EXPECT_EQ(room.fit("rich", on_a), Fit::over_share);
  EXPECT_EQ(room.fit("poor", on_a), Fit::fits);
  EXPECT_EQ(room.fit("rich", cores(1)), Fit::fits) << "the other node is too small for the rival's pod";
  EXPECT_EQ(room.over_their_share(), std::vector<std::string>{"rich"});
  room.tend(after(61s));
  EXPECT_EQ(room.fit("rich", on_a), Fit::fits) << "it has asked for nothing since";
}

TEST(Room, SharesOutByWeightAndNeverMoreThanIsOffered) {
  check([] {
    const std::int64_t first = 1 + below(30);
    const std::int64_t second = 1 + below(30);
    Room room = room_of({first, second});
    const std::map<std::string, std::int64_t> weights{{"x", 1 + below(4)}, {"y", 1 + below(4)}, {"z", 1 + below(4)}};
    room.set_weights(weights);
    for (const auto& [space, weight] : weights) {
      for (int number = 0; number < 60; ++number) {
        BatchPod pod = borrower(space, std::to_string(number), cores(1));
        pod.is_queued = true;
        room.take(pod, kStart);
      }
    }
    room.tend(kStart);
    std::map<std::string, std::int64_t> given;
    const auto chosen = room.share_out([](const BatchPod&) { return true; }, 1000, kStart.now);
    for (const BatchPod& pod : chosen) ++given[pod.name.space];
    RC_ASSERT(std::ssize(chosen) == first + second);
    for (const auto& [one, its_weight] : weights) {
      for (const auto& [other, weight] : weights) RC_ASSERT((given[one] - 1) * weight <= given[other] * its_weight);
    }
  });
}

TEST(Room, HoldsNothingOnceEveryPodHasGone) {
  check([] {
    Room room = room_of({3, 5});
    for (std::int64_t step = 0, steps = below(40); step < steps; ++step) {
      const std::int64_t number = below(6);
      BatchPod pod = borrower(number % 2 == 0 ? "x" : "y", std::to_string(number), cores(1 + number / 2),
                              below(3) == 0 ? "a" : "");
      pod.borrows = number != 5;
      pod.is_queued = pod.borrows && pod.node.empty() && below(2) == 0;
      pod.is_unschedulable = below(2) == 0;
      pod.has_finished = below(8) == 0;
      if (below(3) == 0) room.promise(pod.name.space, pod.owner.lineage(pod.name.space), *pod.ask, kStart.now);
      room.take(pod, after(5s * step));
      if (below(3) == 0) room.tend(after(5s * step));
    }
    room.keep_pods([](const std::string&) { return false; });
    room.tend(after(1h));
    RC_ASSERT(room.fit("x", cores(5)) == Fit::fits);
    RC_ASSERT(room.accounts().empty());
  });
}

TEST(Predecessors, EachEvictedPodHandsItsCountToOnePod) {
  Predecessors before;
  const std::string lineage = borrower("ci", "", {}).owner.lineage("ci");
  for (const char* name : {"a", "b", "a"}) {
    BatchPod pod = borrower("ci", name, cores(1), "node");
    pod.is_evicted = true;
    pod.evictions = 2;
    before.take(pod, kStart.now);
  }
  EXPECT_EQ(before.find(lineage, kStart.now).value().evictions, 3);
  before.claim(lineage, "a", kStart.now);
  EXPECT_EQ(before.find(lineage, kStart.now).value().name, "b");
  EXPECT_EQ(before.find(lineage, kStart.now + 1min).value().name, "a") << "its successor was never stored";

  // Two replicas gave out the same one.
  for (const char* name : {"c", "c", "d"}) {
    EXPECT_TRUE(before.find(lineage, kStart.now + 1min));
    BatchPod pod = borrower("ci", name, cores(1));
    pod.replaces = "a";
    before.take(pod, kStart.now);
  }
  EXPECT_FALSE(before.find(lineage, kStart.now + 1min));
}

TEST(UsageHistory, LosesNothingAsHoursBecomeDaysAndIsStoredWhole) {
  check([] {
    constexpr UnixSeconds kFirst = 1'800'000'000;
    UsageHistory history;
    UsageFigures sum{};
    UnixSeconds date = kFirst;
    for (std::int64_t left = below(50); left > 0; --left) {
      UsageFigures figures{};
      figures[Figure::used_core_seconds] = static_cast<double>(below(1000)) / 8;
      figures[Figure::peak_cores] = static_cast<double>(below(1000));
      history.add(date += below(UsageHistory::kDay), figures);
      sum.add(figures);
      history.age(date);
    }
    const UsageHistory stored(parse_document(to_json_line(history.stored()), "").value());
    const UnixSeconds middle = kFirst + below(date - kFirst + 1);
    UsageFigures found = stored.between(0, middle);
    found.add(stored.between(middle, date + 1));
    RC_ASSERT(found.all == sum.all);
  });
}

TEST(JobQueue, StartsInOrderWhatFitsBesideTheLimitsOfRunningJobs) {
  using enum Turn::Kind;
  const struct {
    const char* about;
    Bytes running_limit;
    std::vector<Bytes> asked;
    std::vector<Turn::Kind> turns;
    Bytes service;
    Duration waited{};
  } rows[] = {
      {"800 MiB is lendable", 100_MiB, {300_MiB, 400_MiB, 10_MiB}, {now, now, later}},
      {"a job counts for its limit, and none passes another", 600_MiB, {300_MiB, 10_MiB}, {later, later}},
      {"without a limit it counts for its use", 0_MiB, {750_MiB, 10_MiB}, {now, later}},
      {"what ended jobs leave in the kernel holds nobody up", 400_MiB, {400_MiB, 10_MiB}, {now, later}, 1_MiB},
      {"what can never fit holds nobody up", 100_MiB, {801_MiB, 10_MiB}, {never, now}},
      {"nor for long does what services leave no room for", 100_MiB, {600_MiB, 10_MiB}, {later, now}, 300_MiB, 1min},
      {"but at first it does", 100_MiB, {600_MiB, 10_MiB}, {later, later}, 300_MiB, 59s},
  };
  for (const auto& row : rows) {
    Snapshot snapshot = node_with({batch("running", 50_MiB), service("web", row.service)});
    if (row.running_limit > Bytes{}) snapshot.pods[0].lent.limits.memory = row.running_limit;
    for (const Bytes memory : row.asked) snapshot.queue.push_back({"uid", memory, false, row.waited});
    std::vector<Turn::Kind> turns;
    for (const Turn& turn : plan_for(snapshot).turns) turns.push_back(turn.kind);
    EXPECT_EQ(turns, row.turns) << row.about;
  }
}

TEST(Victims, ComeFirstFromTheNamespaceFurthestOverItsShareAtTheSamePriority) {
  Snapshot snapshot =
      node_with({batch("a", 200_MiB), batch("b", 200_MiB), batch("c", 200_MiB), service("web", 320_MiB)});
  snapshot.pods[1].over_share = 1;
  snapshot.pods[2].over_share = 2;
  EXPECT_EQ(evicted(plan_for(snapshot)), std::vector<std::string>{"c"});
  snapshot.pods[2].priority = 1;
  EXPECT_EQ(evicted(plan_for(snapshot)), std::vector<std::string>{"b"});
}

}  // namespace
}  // namespace sublet::controller
