#include "policy/rollout_status.h"

#include <algorithm>
#include <cmath>

#include "base/quantity.h"
#include "base/text.h"
#include "policy/rollout_settings.h"
#include "syntax/printer.h"

namespace sublet {
namespace {

using rollout::kSignalNames;
using rollout::kTimeSignals;
using rollout::Phase;
using rollout::Sums;

constexpr std::int64_t kStatusVersion = 1;
constexpr std::int64_t kMostOfANode = 100'000;
constexpr std::int64_t kMostCounted = std::numeric_limits<std::int32_t>::max();
constexpr std::array<std::string_view, 6> kPhases = {"Complete", "Progressing", "Waiting",
                                                     "Paused",   "RolledBack",  "Aborted"};
constexpr std::array<std::string_view, 5> kVerdicts = {"NoWorse", "Unclear", "Worse", "Unmeasured", "Ignored"};
constexpr std::array kSums = {&Sums::count,          &Sums::before,         &Sums::during,
                              &Sums::before_squared, &Sums::during_squared, &Sums::product};

rollout::Revision read_revision(const Field& field) {
  return {field["revision"].integer(1, kMostCounted).value_or(1), to_json_line(settings_in(field["settings"].tree()))};
}

Tree revision_tree(const rollout::Revision& revision) {
  return Tree::map({{"revision", revision.number}, {"settings", parse_json(revision.settings).value_or(Tree::map())}});
}

rollout::Candidate read_candidate(const Field& field) {
  return {read_revision(field),
          {text_of(field["id"].required("id: 1f0c55aa-2")),
           static_cast<rollout::Unit>(field["by"].one_of({"pods", "nodes"}).value_or(0)),
           BasisPoints{field["basisPoints"].integer(0, (100_pct).count).value_or(0)},
           1ms * field["holdMilliseconds"].integer(0, kMostCounted).value_or(0)},
          field["step"].integer(1, kMostCounted).value_or(1),
          field["steps"].integer(1, kMostCounted).value_or(1)};
}

Tree candidate_tree(const rollout::Candidate& canary) {
  Tree tree = revision_tree(canary.revision);
  tree.add("id", canary.trial.id);
  tree.add("by", canary.trial.by == rollout::Unit::pods ? "pods" : "nodes");
  tree.add("basisPoints", canary.trial.share);
  tree.add("holdMilliseconds", std::int64_t{canary.trial.hold / 1ms});
  tree.add("step", canary.step);
  tree.add("steps", canary.steps);
  return tree;
}

Tree without_blanks(Tree map) {
  std::erase_if(map.children, [](const Tree& each) { return each.text.empty() && each.children.empty(); });
  return map;
}

Tree conditions_of(const rollout::State& state, const Tree& policy, const std::string& now) {
  const std::vector<Tree>& earlier = policy["status"]["conditions"].children;
  Tree conditions = Tree::list();
  for (const auto& [type, holds] :
       {std::pair<std::string, bool>{"Progressing", state.canary.has_value()},
        {"RolledOut", state.phase == Phase::complete},
        {"RolledBack", state.phase == Phase::rolled_back || state.phase == Phase::aborted}}) {
    const std::string status = holds ? "True" : "False";
    Tree since = now;
    for (const Tree& each : earlier) {
      if (each["type"].text == type && each["status"].text == status) since = each["lastTransitionTime"];
    }
    conditions.push(Tree::map({{"type", type},
                               {"status", status},
                               {"reason", kPhases.at(static_cast<std::size_t>(state.phase))},
                               {"lastTransitionTime", since},
                               {"observedGeneration", policy["metadata"]["generation"]}}));
  }
  return conditions;
}

Sums read_sums(const Tree& list) {
  Sums sums;
  if (list.children.size() != kSums.size()) return sums;
  for (std::size_t place = 0; place < kSums.size(); ++place) {
    sums.*kSums[place] = static_cast<double>(std::max<std::int64_t>(list.children[place].integer().value_or(0), 0));
  }
  constexpr double kLargestSquare = 1.1e8;
  const bool is_sound = sums.count <= kMostOfANode &&
                        std::ranges::all_of(kSums, [&](auto sum) { return sums.*sum <= sums.count * kLargestSquare; });
  return is_sound ? sums : Sums{};
}

Tree sums_tree(const Sums& sums) {
  if (sums.count == 0) return {};
  return list_of(kSums, [&](auto sum) { return std::int64_t{std::llround(sums.*sum)}; });
}

rollout::Tally read_tally(const Tree& tree) {
  rollout::Tally tally;
  for (std::size_t signal = 0; signal < kTimeSignals; ++signal) {
    const Tree& lost = tree[kSignalNames[signal]];
    tally.times[signal] = {read_sums(lost["known"]), read_sums(lost["newcomers"])};
  }
  const std::int64_t members = std::clamp<std::int64_t>(tree["members"].integer().value_or(0), 0, kMostOfANode);
  const std::int64_t services =
      members - std::clamp<std::int64_t>(tree["notServices"].integer().value_or(0), 0, members);
  for (std::size_t signal = kTimeSignals; signal < index_of(rollout::Signal::silence); ++signal) {
    const std::int64_t among = signal == index_of(rollout::Signal::plain_harm) ? services : members;
    const std::int64_t hit = tree[kSignalNames[signal]].integer().value_or(0);
    tally[static_cast<rollout::Signal>(signal)] = {among, std::clamp<std::int64_t>(hit, 0, among)};
  }
  return tally;
}

Tree tally_tree(const rollout::Tally& tally) {
  if (tally.members() == 0) return {};
  Tree tree = Tree::map({{"members", tally.members()}});
  if (tally.members() > tally.services()) tree.add("notServices", tally.members() - tally.services());
  for (std::size_t signal = 0; signal < kTimeSignals; ++signal) {
    const auto& [known, newcomers] = tally.times[signal];
    tree.add(kSignalNames[signal],
             without_blanks(Tree::map({{"known", sums_tree(known)}, {"newcomers", sums_tree(newcomers)}})));
  }
  for (std::size_t signal = kTimeSignals; signal < index_of(rollout::Signal::silence); ++signal) {
    tree.add(kSignalNames[signal], tally[static_cast<rollout::Signal>(signal)].hit);
  }
  return without_blanks(std::move(tree));
}

}  // namespace

rollout::State read_rollout_state(const Field& status) {
  if (status["version"].tree().integer() > kStatusVersion) {
    status["version"].fault(fmt::format("a later release wrote it; this one reads version {}", kStatusVersion));
    return {};
  }
  rollout::State state{.phase = static_cast<Phase>(status["phase"].one_of(kPhases).value_or(0)),
                       .message = text_of(status["message"]),
                       .rejected = text_of(status["rejected"])};
  if (status["stable"]) state.stable = read_revision(status["stable"]);
  if (status["canary"]) state.canary = read_candidate(status["canary"]);
  for (const Field& item : status["evidence"].items()) {
    state.findings.push_back({static_cast<rollout::Signal>(item["signal"].one_of(kSignalNames).value_or(0)),
                              static_cast<rollout::Verdict>(item["verdict"].one_of(kVerdicts).value_or(0)),
                              text_of(item["canary"]), text_of(item["control"]), text_of(item["ratio"])});
  }
  for (const Field& item : status["history"].items()) {
    state.history.push_back({item["revision"].integer(1, kMostCounted).value_or(1), text_of(item["outcome"]),
                             text_of(item["time"]), text_of(item["reason"])});
  }
  return state;
}

Tree to_status(const rollout::State& state, const Tree& policy, const std::string& now) {
  Tree evidence = Tree::list();
  for (const rollout::Finding& finding : state.findings) {
    evidence.push(without_blanks(Tree::map({{"signal", kSignalNames.at(index_of(finding.signal))},
                                            {"verdict", kVerdicts.at(static_cast<std::size_t>(finding.verdict))},
                                            {"canary", finding.canary},
                                            {"control", finding.control},
                                            {"ratio", finding.ratio}})));
  }
  Tree history = Tree::list();
  for (const auto& [number, outcome, time, reason] : state.history) {
    history.push(Tree::map({{"revision", number}, {"outcome", outcome}, {"time", time}, {"reason", reason}}));
  }
  const auto& canary = state.canary;
  return without_blanks(Tree::map({
      {"version", kStatusVersion},
      {"observedGeneration", policy["metadata"]["generation"]},
      {"phase", kPhases.at(static_cast<std::size_t>(state.phase))},
      {"step", canary ? fmt::format("{}/{}", canary->step, canary->steps) : ""},
      {"message", state.message},
      {"stable", state.stable ? revision_tree(*state.stable) : Tree()},
      {"canary", canary ? candidate_tree(*canary) : Tree()},
      {"rejected", state.rejected},
      {"evidence", evidence},
      {"history", history},
      {"conditions", conditions_of(state, policy, now)},
  }));
}

FieldMask revisions_mask() { return {"status", {{"version"}, {"stable"}, {"canary"}}}; }

rollout::Evidence read_evidence(const Tree& entry) {
  constexpr std::size_t kLongestReason = 400;
  return {entry["id"].text,
          entry["basisPoints"].amount<BasisPoints>().value_or(0_pct),
          1s * std::clamp<std::int64_t>(entry["seconds"].integer().value_or(0), 0, kMostCounted),
          printable(entry["withdrawn"].text.substr(0, kLongestReason)),
          read_tally(entry["canary"]),
          read_tally(entry["control"]),
          entry["moot"].text == "true"};
}

Tree to_tree(const rollout::Evidence& evidence) {
  return without_blanks(Tree::map({{"id", evidence.trial},
                                   {"basisPoints", evidence.share},
                                   {"seconds", std::int64_t{evidence.watched / 1s}},
                                   {"withdrawn", evidence.withdrawn},
                                   {"canary", tally_tree(evidence.canary)},
                                   {"control", tally_tree(evidence.control)},
                                   {"moot", evidence.has_no_effect ? Tree(true) : Tree()}}));
}

}  // namespace sublet
