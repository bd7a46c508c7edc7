#pragma once

#include <CLI/CLI.hpp>
#include <span>

#include "cli/commands.h"

// What a command declares its flags with. CLI11 is slow to compile, so only this folder and commands/ see it.
namespace sublet::cli {

class CommandLine {
 public:
  using Action = std::function<Result<>()>;

  struct Words {
    std::string name;
    std::string summary;
    std::string example;
    // Paragraphs and lists in plain Markdown, for the man page and the reference. `--help` shows the first paragraph.
    std::string_view description;
  };

  explicit CommandLine(bool is_kubectl_plugin);
  CommandLine(const CommandLine&) = delete;
  CommandLine& operator=(const CommandLine&) = delete;

  CLI::App& add(const Words& words, Action action) { return add(app, words, std::move(action)); }
  CLI::App& add(CLI::App& parent, const Words& words, Action action);
  CLI::App& add_hidden(const std::string& name, Action action);
  CLI::App& with_output(CLI::App& command, const std::vector<std::string>& formats = {"table", "json", "yaml"});
  // The flags that fill `where`.
  void with_agent(CLI::App& command);
  void with_pod(CLI::App& command, std::optional<std::string>& pod, bool is_required);

  // A place for flags' values that lasts as long as this does.
  template <class Values>
  Values& keep() {
    const auto values = std::make_shared<Values>();
    kept_.push_back(values);
    return *values;
  }

  [[nodiscard]] const Words& words_of(const CLI::App& command) const { return words_.at(&command); }
  [[nodiscard]] Format format() const;
  [[nodiscard]] bool wants_csv() const { return output_ == "csv"; }
  // Runs the command that was parsed.
  [[nodiscard]] Result<> execute() const;

  CLI::App app;
  AgentTarget where;
  std::vector<std::string> command_to_run;  // By `sublet run`.

 private:
  void describe(CLI::App& command, const Words& words);

  std::string heading_;
  std::map<const CLI::App*, Words> words_;
  std::string output_;
  std::map<const CLI::App*, Action> actions_;
  std::vector<std::shared_ptr<void>> kept_;
};

// Each is in the file of its name, and has a row in command_line.cpp.
void add_agent_command(CommandLine& line);
void add_audit_command(CommandLine& line);
void add_completion_command(CommandLine& line);
void add_controller_command(CommandLine& line);
void add_convert_command(CommandLine& line);
void add_deschedule_command(CommandLine& line);
void add_doctor_command(CommandLine& line);
void add_explain_command(CommandLine& line);
void add_manual_command(CommandLine& line);
void add_numa_command(CommandLine& line);
void add_plan_command(CommandLine& line);
void add_replay_command(CommandLine& line);
void add_restore_command(CommandLine& line);
void add_rollout_command(CommandLine& line);
void add_run_command(CommandLine& line);
void add_schema_command(CommandLine& line);
void add_snapshot_command(CommandLine& line);
void add_status_command(CommandLine& line);
void add_top_command(CommandLine& line);
void add_uninstall_command(CommandLine& line);
void add_usage_command(CommandLine& line);
void add_version_command(CommandLine& line);
void add_watchdog_command(CommandLine& line);

// Declares flags that take a value, with the word that stands for it in the help.
struct ValueFlags {
  CLI::App& command;

  CLI::Option* operator()(const char* name, auto& value, const char* type, const char* help) const {
    return command.add_option(name, value, help)->type_name(type);
  }
};

CLI::Option* describe_state(CLI::App& command, std::string& state_dir);
void describe_files(CLI::App& command, std::vector<std::string>& files);
void describe_cluster(CLI::App& command, std::optional<std::string>& kubeconfig, std::optional<std::string>& context);

// The deepest command that `words` begin with.
const CLI::App& command_named(const CLI::App& parent, std::span<const std::string> words);
std::vector<const CLI::App*> visible_commands(const CLI::App& parent);

// Prints what the last of `words` could become, in the form that kubectl asks of a plugin.
Result<> complete(const CLI::App& app, std::span<const std::string> words);

}  // namespace sublet::cli
