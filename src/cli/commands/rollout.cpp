#include "base/text.h"
#include "cli/cluster/fleet.h"
#include "cli/output/output.h"

namespace sublet::cli {
namespace {

std::optional<rollout::Order> order_of(const std::string& verb, bool fully) {
  using enum rollout::Order;
  if (verb == "pause") return pause;
  if (verb == "resume") return resume;
  if (verb == "promote") return fully ? promote_fully : promote;
  if (verb == "abort") return abort;
  if (verb == "retry") return retry;
  return std::nullopt;
}

std::string rollout_for_people(const Tree& rollout) {
  const std::string& step = rollout["step"].text;
  std::string text = printable(fmt::format("Policy {}: {}{}", rollout["policy"].text,
                                           rollout["phase"].is_null() ? "no revision yet" : rollout["phase"].text,
                                           step.empty() ? "" : ", step " + step)) +
                     '\n';
  if (!rollout["message"].is_null()) text += printable(rollout["message"].text) + '\n';
  if (rollout["upToDate"].text != "true") text += "No controller has seen its latest spec.\n";
  return text +
         table({"SIGNAL", "VERDICT", "CANARY", "CONTROL", "RATIO"}, rollout["evidence"],
               {"signal", "verdict", "canary", "control", "ratio"}) +
         table({"REVISION", "OUTCOME", "TIME", "REASON"}, rollout["history"],
               {"revision", "outcome", "time", "reason"});
}

std::string rollouts_for_people(const Tree& answer) {
  const std::vector<Tree>& rollouts = answer["rollouts"].children;
  return rollouts.empty() ? "No policy has spec.rollout.\n" : join(rollouts, "\n", rollout_for_people);
}

}  // namespace

Result<> rollout_command(const std::string& verb, const RolloutArguments& arguments, Format format) {
  const auto session = Session::open(arguments.cluster);
  RETURN_IF_FAILED(session);
  const auto answer = visit_rollouts(**session, arguments.policy, order_of(verb, arguments.fully));
  RETURN_IF_FAILED(answer);
  return print(*answer, format, rollouts_for_people);
}

}  // namespace sublet::cli
