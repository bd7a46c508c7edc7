#pragma once

#include <CLI/CLI.hpp>
#include <span>

#include "cli/commands.h"

// The commands and their flags. CLI11 is slow to compile, so only this folder sees it.
namespace sublet::cli {

inline constexpr const char* kExampleHeading = "Example:\n  ";

class CommandLine {
 public:
  using Action = std::function<Result<>()>;

  struct Words {
    std::string name;
    std::string summary;
    std::string example;
  };

  explicit CommandLine(bool is_kubectl_plugin);
  CommandLine(const CommandLine&) = delete;
  CommandLine& operator=(const CommandLine&) = delete;

  CLI::App& add(const Words& words, Action action) { return add(app, words, std::move(action)); }
  CLI::App& add(CLI::App& parent, const Words& words, Action action);
  CLI::App& add_hidden(const std::string& name, Action action);
  CLI::App& with_output(CLI::App& command, const std::vector<std::string>& formats = {"table", "json", "yaml"});

  // A place for flags' values that lasts as long as this does.
  template <class Values>
  Values& keep() {
    const auto values = std::make_shared<Values>();
    kept_.push_back(values);
    return *values;
  }

  [[nodiscard]] Format format() const;
  // Runs the command that was parsed.
  [[nodiscard]] Result<> execute() const;

  CLI::App app;
  Whereabouts where;
  RunArguments run;

 private:
  std::string heading_;
  std::string output_;
  std::map<const CLI::App*, Action> actions_;
  std::vector<std::shared_ptr<void>> kept_;
};

void add_cluster_commands(CommandLine& line);
void add_deschedule_command(CommandLine& line);
void add_node_commands(CommandLine& line);
void add_own_commands(CommandLine& line);
void add_planning_commands(CommandLine& line);
void add_view_commands(CommandLine& line);

// Declares flags that take a value, with the word that stands for it in the help.
struct ValueFlags {
  CLI::App& command;

  CLI::Option* operator()(const char* name, auto& value, const char* type, const char* help) const {
    return command.add_option(name, value, help)->type_name(type);
  }
};

CLI::Option* describe_state(CLI::App& command, std::string& state_dir);
void describe_whereabouts(CLI::App& command, Whereabouts& where);
void describe_cluster(CLI::App& command, std::optional<std::string>& kubeconfig, std::optional<std::string>& context);

// The deepest command that `words` begin with.
const CLI::App& command_named(const CLI::App& parent, std::span<const std::string> words);
std::vector<const CLI::App*> visible_commands(const CLI::App& parent);

// Prints what the last of `words` could become, in the form that kubectl asks of a plugin.
Result<> complete(const CLI::App& app, std::span<const std::string> words);
Result<> print_completion_script(const std::string& shell);
Result<> write_man_pages(const CLI::App& app, const std::string& folder);

}  // namespace sublet::cli
