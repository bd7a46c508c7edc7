#include "agent/views/doctor/doctor.h"

#include <algorithm>

#include "base/text.h"
#include "cli/agent_link.h"
#include "cli/flags/command_line.h"
#include "cli/output/output.h"
#include "cli/output/progress.h"
#include "cli/output/terminal.h"

namespace sublet::cli {
namespace {

Tone tone_of_finding(const std::string& state) {
  if (state == "ok" || state == "works") return Tone::good;
  if (state == "failed" || state == "missing") return Tone::bad;
  return state == "unused" ? Tone::faint : Tone::wary;
}

std::string findings_for_people(const char* heading, const Tree& findings) {
  constexpr std::size_t kIndent = 31;
  const std::size_t width = std::max<std::size_t>(terminal_width(), 60) - kIndent;
  std::string text = fmt::format("\n{:21}{:10}DETAIL\n", heading, "STATE");
  for (const Tree& finding : findings.children) {
    const std::string state = printable(finding["state"].text);
    std::vector<std::string> lines = wrap(printable(finding["detail"].text), width);
    if (!finding["remedy"].is_null()) {
      std::ranges::move(wrap("Fix: " + printable(finding["remedy"].text), width), std::back_inserter(lines));
    }
    text += fmt::format("{:21}{}{}\n", printable(finding["name"].text),
                        in_tone(tone_of_finding(state), fmt::format("{:10}", state)),
                        join(lines, fmt::format("\n{:{}}", "", kIndent)));
  }
  return text;
}

std::string diagnosis_for_people(const Tree& diagnosis) {
  return fmt::format("{} is {}ready for sublet.\n", printable(diagnosis["node"].text),
                     diagnosis["ready"].text == "true" ? "" : "not ") +
         findings_for_people("CHECK", diagnosis["checks"]) + findings_for_people("FEATURE", diagnosis["features"]);
}

Result<> doctor_command(const AgentTarget& where, Format format) {
  ASSIGN_OR_RETURN(auto link, AgentLink::open(where));
  const auto diagnosis = with_progress("examining", [&]() -> Result<Tree> {
    return where.is_remote() ? link.ask("doctor") : agent::examine(where.state_dir, link.ask("status"));
  });
  RETURN_IF_FAILED(diagnosis);
  RETURN_IF_FAILED(print(*diagnosis, format, diagnosis_for_people));
  std::vector<std::string> failed;
  for (const Tree& check : (*diagnosis)["checks"].children) {
    if (check["state"].text == "failed") failed.push_back(check["name"].text);
  }
  return failed.empty() ? Result<>{} : fail("not ready: see {}", join(failed, ", "));
}

constexpr std::string_view kDoctorDescription = R"(
This checks the kernel, the cgroups, the permissions and any agent, and gives a fix for each
problem. It changes nothing and needs no agent, so you can run it before you start one. Run it as
the user that the agent will run as. It exits with 1 if a check has failed.

- `kernel` warns if the kernel has no idle priority.
- `cgroups` fails if the `cpu` or `memory` controller is missing.
- `driver` fails if an agent cannot find the kubelet's cgroups.
- `psi` and `nri` warn if pressure stall information or the runtime's NRI is off.
- `systemd` fails if systemd owns the cgroups and does not answer.
- `permissions` fails if the cgroups or the state folder cannot be written.
- `rivals` warns of a program that also ends processes for memory or writes the same cgroups:
  koordlet, katalyst-agent, crane-agent, caelus, oomd, systemd-oomd, earlyoom or nohang.
- `agent` fails if an agent is not ready or does not answer. It warns if the agent has no policy,
  has refused one, or belongs to another user.

Each feature is then listed as `works`, `replaced` by another mechanism, `missing`, or `unused` on a
plain host.

The JSON has `node`, `ready`, `checks` and `features`. Each check and feature has `name`, `state`,
`detail` and `remedy`.
)";

}  // namespace

void add_doctor_command(CommandLine& line) {
  CLI::App& command = line.add({"doctor", "List what a machine supports, and how to fix what is missing",
                                "sudo sublet doctor\n  kubectl sublet doctor --node worker-1", kDoctorDescription},
                               [&] { return doctor_command(line.where, line.format()); });
  line.with_agent(line.with_output(command));
}

}  // namespace sublet::cli
