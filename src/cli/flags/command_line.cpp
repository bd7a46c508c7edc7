#include "cli/flags/command_line.h"

#include "base/text.h"
#include "state/state_dir.h"

namespace sublet::cli {
namespace {

constexpr std::string_view kSubletDescription = R"(
Services reserve far more CPU and memory than they use. sublet lends the idle part to batch work,
and takes it back when the services need it. `sublet help COMMAND` describes a command, and
`man sublet-COMMAND` says more. The exit status is 0 for success, 1 for a failure, and 2 for a wrong
command line.

Results go to stdout and logs to stderr. Each command that has a result takes `-o json`. Later
releases add JSON keys and never change one, but tables are for people and may change. Colour is
used only on a terminal, and never when `NO_COLOR` is set.

The same program is also the kubectl plugin `kubectl sublet`. Commands that look at a node, such as
`sublet status`, ask the agent on this machine. They ask a cluster instead if you run them as
`kubectl sublet`, or give `--node`, `--cluster`, `--kubeconfig` or `--context`.

To find the cluster, sublet uses the first of these that applies: `--kubeconfig`, the files in
`$KUBECONFIG`, the pod's service account (unless `--context` is given), and `~/.kube/config`. It
supports tokens, client certificates, `exec` plugins, `tls-server-name`, `proxy-url` and
`HTTPS_PROXY`, and it rereads credentials that change. It refuses `auth-provider`, `username`,
impersonation and `exec.interactiveMode: Always`. It warns of `insecure-skip-tls-verify`, sends no
credentials to an `http://` server, and follows no redirect.
)";

// In the order of `sublet --help`, each with the heading that it goes under.
constexpr std::pair<const char*, void (*)(CommandLine&)> kCommands[] = {
    {"Look", add_doctor_command},
    {"Look", add_status_command},
    {"Look", add_top_command},
    {"Look", add_explain_command},
    {"Look", add_audit_command},
    {"Look", add_usage_command},
    {"Look", add_snapshot_command},
    {"Try offline", add_plan_command},
    {"Try offline", add_convert_command},
    {"Try offline", add_replay_command},
    {"Try offline", add_numa_command},
    {"On a node or a host", add_agent_command},
    {"On a node or a host", add_run_command},
    {"On a node or a host", add_restore_command},
    {"On a node or a host", add_watchdog_command},
    {"Across a cluster", add_deschedule_command},
    {"Across a cluster", add_controller_command},
    {"Across a cluster", add_rollout_command},
    {"Across a cluster", add_uninstall_command},
    {"About sublet", add_version_command},
    {"About sublet", add_completion_command},
    {"About sublet", add_manual_command},
    {"About sublet", add_schema_command},
};

}  // namespace

CommandLine::CommandLine(bool is_kubectl_plugin)
    : app("sublet lends services' idle CPU and memory to batch work, and takes it back.",
          is_kubectl_plugin ? "kubectl sublet" : "sublet"),
      where{.through_api = is_kubectl_plugin} {
  app.set_version_flag("--version", fmt::format("sublet {}", version()));
  app.require_subcommand(1);
  describe(app, {.example = "sublet doctor\n  sublet help run", .description = kSubletDescription});
  for (const auto& [heading, add_command] : kCommands) {
    heading_ = heading;
    add_command(*this);
  }
}

CLI::App& CommandLine::add(CLI::App& parent, const Words& words, Action action) {
  CLI::App* command = parent.add_subcommand(words.name, words.summary);
  describe(*command, words);
  command->group(&parent == &app ? heading_ : "Commands");
  actions_[command] = std::move(action);
  return *command;
}

CLI::App& CommandLine::add_hidden(const std::string& name, Action action) {
  return *add({name}, std::move(action)).group("");
}

void CommandLine::describe(CLI::App& command, const Words& words) {
  const Words& kept = words_[&command] = words;
  if (words.description.empty()) return;
  command.footer([&kept] {
    const std::string_view all = trim(kept.description);
    return fmt::format("{}\n\nExample:\n  {}", all.substr(0, all.find("\n\n")), kept.example);
  });
}

CLI::App& CommandLine::with_output(CLI::App& command, const std::vector<std::string>& formats) {
  command.add_option("-o,--output", output_, "Output format")->check(CLI::IsMember(formats));
  return command;
}

void CommandLine::with_agent(CLI::App& command) {
  const ValueFlags option{command};
  CLI::Option* state = describe_state(command, where.state_dir);
  option("--node", where.node, "NAME", "Ask this node's agent");
  command.add_flag("--cluster", where.through_api, "Ask the cluster and not this machine's agent");
  describe_cluster(command, where.cluster.kubeconfig, where.cluster.context);
  for (const char* name : {"--node", "--cluster", "--kubeconfig", "--context"}) {
    command.get_option(name)->excludes(state)->group("Through the API server");
  }
  state->each([this](const std::string&) { where.through_api = false; });
}

void CommandLine::with_pod(CLI::App& command, std::optional<std::string>& pod, bool is_required) {
  const ValueFlags option{command};
  CLI::Option* name = option("POD", pod, "", "NAMESPACE/NAME, or a name that only one pod has")->required(is_required);
  option("-n,--namespace", where.space, "NAME", "The pod's namespace")->needs(name);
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

void describe_files(CLI::App& command, std::vector<std::string>& files) {
  command.add_option("-f,--filename", files, "Files, folders, or - for standard input")->required()->type_name("FILE");
}

void describe_cluster(CLI::App& command, std::optional<std::string>& kubeconfig, std::optional<std::string>& context) {
  const ValueFlags option{command};
  option("--kubeconfig", kubeconfig, "FILE",
         "The kubeconfig; by default $KUBECONFIG, the pod's service account, or ~/.kube/config");
  option("--context", context, "NAME", "The kubeconfig's context to use");
}

}  // namespace sublet::cli
