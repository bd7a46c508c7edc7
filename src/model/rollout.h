#pragma once

#include <array>
#include <optional>
#include <string>
#include <vector>

#include "base/time.h"
#include "base/units.h"

// A change to a policy, tried on a growing share of the fleet and judged against the rest.
namespace sublet::rollout {

enum class Unit { pods, nodes };

// The first four are shares of time. The others happen to a pod or node, or do not.
enum class Signal {
  throttling,
  cpu_stall,
  memory_stall,
  latency,  // Beyond its objective.
  oom_kills,
  restarts,
  evictions,
  plain_harm,
  silence
};

inline constexpr std::size_t kTimeSignals = 4;
inline constexpr std::array<std::string_view, 9> kSignalNames = {
    "throttling", "cpuStall", "memoryStall", "latency", "oomKills", "restarts", "evictions", "plainHarm", "silence"};

using SignalSet = std::array<bool, kSignalNames.size()>;

constexpr std::size_t index_of(Signal signal) { return static_cast<std::size_t>(signal); }

struct Step {
  BasisPoints share;
  Duration hold{};
};

// A policy's `spec.rollout`.
struct Rules {
  Unit by = Unit::pods;
  std::vector<Step> steps;
  BasisPoints tolerance = 25_pct;
  SignalSet ignored{};
};

// One step of one revision.
struct Trial {
  std::string id;  // The same for all steps of a revision, and for no other.
  Unit by = Unit::pods;
  BasisPoints share;
  Duration hold{};

  // `name` is a node's, or NAMESPACE/NAME. A wider share draws all that a narrower one does.
  [[nodiscard]] bool draws(std::string_view name) const;
  friend bool operator==(const Trial&, const Trial&) = default;
};

// Over the members of a group, of two figures each: the root of its share of time before the trial, and during the
// step. Roots keep a few bad pods from drowning the rest, and unlike logarithms they give idle pods no say.
struct Sums {
  double count = 0;
  double before = 0;
  double during = 0;
  double before_squared = 0;
  double during_squared = 0;
  double product = 0;

  static Sums of_one(double root_before, double root_during);
  Sums& operator+=(const Sums& more);
};

// A root is counted in hundredths of the root of a basis point.
inline constexpr double kRootScale = 100;

// A member that was not measured before the trial has 1 for that figure, and is compared only with its like.
struct TimeLost {
  Sums known;
  Sums newcomers;
};

struct Incidence {
  std::int64_t members = 0;
  std::int64_t hit = 0;
};

// What happened to one group.
struct Tally {
  std::array<TimeLost, kTimeSignals> times{};
  std::array<Incidence, kSignalNames.size() - kTimeSignals> events{};

  Incidence& operator[](Signal event) { return events.at(index_of(event) - kTimeSignals); }
  const Incidence& operator[](Signal event) const { return events.at(index_of(event) - kTimeSignals); }
  // Any pod can be killed or evicted, but only a service can be harmed, so only services make up a group's size.
  [[nodiscard]] std::int64_t members() const { return (*this)[Signal::restarts].members; }
  [[nodiscard]] std::int64_t services() const { return (*this)[Signal::plain_harm].members; }
  Tally& operator+=(const Tally& more);
};

// What one node has seen of a step.
struct Evidence {
  std::string trial;
  BasisPoints share;
  Duration watched{};
  std::string withdrawn;  // Why the node has gone back to the stable revision, if it has.
  Tally canary;
  Tally control;
  bool has_no_effect = false;  // The revision changes nothing on the node.
};

enum class Verdict { no_worse, unclear, worse, unmeasured, ignored };

struct Finding {
  Signal signal = Signal::throttling;
  Verdict verdict = Verdict::unmeasured;
  std::string canary;  // These three are for people.
  std::string control;
  std::string ratio;
};

enum class Phase { complete, progressing, waiting, paused, rolled_back, aborted };

struct Revision {
  std::int64_t number = 0;
  std::string settings;  // Equal settings have equal text.
};

struct Candidate {
  Revision revision;
  Trial trial;
  std::int64_t step = 1;
  std::int64_t steps = 1;
};

struct PastRevision {
  std::int64_t number = 0;
  std::string outcome;
  std::string time;
  std::string reason;
};

// All that is remembered of a policy's revisions. It lives in the policy's status.
struct State {
  Phase phase = Phase::complete;
  std::string message;
  std::optional<Revision> stable;
  std::optional<Candidate> canary;
  std::string rejected;  // A digest of the settings that are not to be tried again.
  std::vector<Finding> findings;
  std::vector<PastRevision> history;  // The oldest first.
};

}  // namespace sublet::rollout
