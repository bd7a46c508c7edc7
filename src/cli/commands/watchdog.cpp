#include "agent/watchdog/watchdog.h"

#include "cli/flags/command_line.h"

namespace sublet::cli {

void add_watchdog_command(CommandLine& line) {
  auto& state_dir = line.keep<std::string>();
  auto& resident = line.keep<bool>();
  CLI::App& command = line.add_hidden(
      "watchdog", [&] { return resident ? agent::keep_resident_watch(state_dir) : agent::keep_watch(state_dir); });
  describe_state(command, state_dir);
  command.add_flag("--resident", resident, "Lift caps and holds whenever no agent is alive, until SIGTERM");
}

}  // namespace sublet::cli
