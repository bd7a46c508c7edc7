#include "agent/views/report.h"
#include "base/log.h"
#include "base/text.h"
#include "cli/flags/command_line.h"
#include "cli/output/output.h"
#include "state/undo.h"

namespace sublet::cli {
namespace {

std::string restore_for_people(const Tree& result) {
  const std::string actions = table({"ACTION", "TARGET", "FILE", "VALUE", "REASON"}, result["actions"],
                                    {"action", "target", "file", "value", "reason"});
  std::string text = !actions.empty()                      ? actions.substr(1)
                     : result["failures"].children.empty() ? "Nothing to undo.\n"
                                                           : "";
  for (const Tree& pod : result["running"].children) {
    text += fmt::format("{} is still running, and keeps its cgroup until it ends.\n", printable(pod.text));
  }
  return text;
}

std::string fate_of_the_rest(const agent::Undone& undone) {
  const char* kept = "the journal keeps the rest for another try";
  const char* lost = "values whose records are lost stay as they are";
  if (!undone.has_lost_records) return kept;
  return undone.failures.size() == 1 ? lost : fmt::format("{}, and {}", lost, kept);
}

Result<agent::Undone> restore_from(const std::string& state_dir, Tree& running) {
  const auto state = agent::StateDir::own(state_dir);
  if (state ? !state->has_journal() : state.error().code == ENOENT) {
    RETURN_IF_FAILED(agent::StateDir::check_no_agent_lost(state_dir));
    log::warning("there is no journal in {}", quote(state_dir));
    return {};
  }
  RETURN_IF_FAILED(state);
  // The lock is let go at once. An agent that starts meanwhile waits for the stores instead of being refused.
  RETURN_IF_FAILED(state->lock_agent());
  ASSIGN_OR_RETURN(auto store, agent::StateStore::open(*state, 30s));
  agent::Undone undone = agent::restore(store);
  for (const agent::Launch& launch : store.journal.launches().value_or(std::vector<agent::Launch>{})) {
    running.push("run/" + launch.name);
  }
  return undone;
}

Result<> restore_command(const std::string& state_dir, Format format) {
  Tree running = Tree::list();
  ASSIGN_OR_RETURN(const auto undone, restore_from(state_dir, running));
  const Tree actions = list_of(undone.actions, agent::audit_document);
  const Tree failures = list_of(undone.failures, &Error::message);
  for (const Error& failure : undone.failures) log::error("{}", failure.message);
  RETURN_IF_FAILED(print(Tree::map({{"actions", actions}, {"running", running}, {"failures", failures}}), format,
                         restore_for_people, AgentTarget{state_dir}.target_names()));
  return undone.failures.empty() ? Result<>{} : fail("not everything was undone; {}", fate_of_the_rest(undone));
}

constexpr std::string_view kRestoreDescription = R"(
This puts back every value in the agent's journal, even after the agent was killed. Stop the agent
first. Running workloads go on without their limits. A value that another program has changed since
is left as it is. The exit status is 1 if anything could not be undone.

It does not reach the API server, so a Kubernetes node still advertises its batch resources. To take
sublet off a node, prefer a policy with `drain: true`.

On a plain host with systemd, restoring removes the runtime drop-ins that sublet made. `systemctl`
may then ask for a `daemon-reload`.
)";

}  // namespace

void add_restore_command(CommandLine& line) {
  auto& state_dir = line.keep<std::string>();
  CLI::App& command = line.add(
      {"restore", "Undo all that an agent changed, with the agent stopped", "sudo sublet restore", kRestoreDescription},
      [&] { return restore_command(state_dir, line.format()); });
  describe_state(line.with_output(command), state_dir);
}

}  // namespace sublet::cli
