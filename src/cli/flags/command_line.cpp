#include "cli/flags/command_line.h"

#include "state/state_dir.h"

namespace sublet::cli {

CommandLine::CommandLine(bool is_kubectl_plugin)
    : app("sublet lends services' idle CPU and memory to batch work, and takes it back.",
          is_kubectl_plugin ? "kubectl sublet" : "sublet"),
      where{.through_api = is_kubectl_plugin} {
  app.set_version_flag("--version", fmt::format("sublet {}", version()));
  app.require_subcommand(1);
  app.footer(
      fmt::format("{}sublet doctor\n\nExit status: 0 done, 1 failed, 2 misused. `sublet COMMAND --help` says more.",
                  kExampleHeading));
  for (const auto& [heading, add_commands] : {std::pair{"Look", &add_view_commands},
                                              {"Try offline", add_planning_commands},
                                              {"On a node or a host", add_node_commands},
                                              {"Across a cluster", add_deschedule_command},
                                              {"Across a cluster", add_cluster_commands},
                                              {"About sublet", add_own_commands}}) {
    heading_ = heading;
    add_commands(*this);
  }
}

CLI::App& CommandLine::add(CLI::App& parent, const Words& words, Action action) {
  CLI::App* command = parent.add_subcommand(words.name, words.summary)->footer(kExampleHeading + words.example);
  command->group(&parent == &app ? heading_ : "Commands");
  actions_[command] = std::move(action);
  return *command;
}

CLI::App& CommandLine::add_hidden(const std::string& name, Action action) {
  return *add({name}, std::move(action)).group("")->footer("");
}

CLI::App& CommandLine::with_output(CLI::App& command, const std::vector<std::string>& formats) {
  command.add_option("-o,--output", output_, "Output format")->check(CLI::IsMember(formats));
  return command;
}

Format CommandLine::format() const {
  return output_ == "json" ? Format::json : output_ == "yaml" ? Format::yaml : Format::table;
}

Result<> CommandLine::execute() const {
  const CLI::App* chosen = &app;
  while (!chosen->get_subcommands().empty()) chosen = chosen->get_subcommands().front();
  return actions_.at(chosen)();
}

const CLI::App& command_named(const CLI::App& parent, std::span<const std::string> words) {
  const CLI::App* command = &parent;
  for (const std::string& word : words) {
    const auto named = command->get_subcommands([&](const CLI::App* each) { return each->get_name() == word; });
    if (named.empty()) break;
    command = named.front();
  }
  return *command;
}

std::vector<const CLI::App*> visible_commands(const CLI::App& parent) {
  return parent.get_subcommands([](const CLI::App* each) { return !each->get_group().empty(); });
}

CLI::Option* describe_state(CLI::App& command, std::string& state_dir) {
  state_dir = agent::default_state_dir();
  return command.add_option("--state-dir", state_dir, "Folder with the agent's journal and socket")
      ->type_name("DIR")
      ->capture_default_str();
}

void describe_cluster(CLI::App& command, std::optional<std::string>& kubeconfig, std::optional<std::string>& context) {
  const ValueFlags option{command};
  option("--kubeconfig", kubeconfig, "FILE",
         "By default $KUBECONFIG, then the pod's service account, then ~/.kube/config");
  option("--context", context, "NAME", "The kubeconfig's context to use");
}

}  // namespace sublet::cli
