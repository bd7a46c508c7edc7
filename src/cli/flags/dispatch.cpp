#include <algorithm>

#include "base/log.h"
#include "base/text.h"
#include "cli/flags/command_line.h"
#include "cli/retries.h"

namespace sublet::cli {
namespace {

constexpr int kFailed = 1;
constexpr int kMisused = 2;

// From its first word on, what `sublet run` is to run is none of the parser's business.
std::vector<std::string> take_command(const CLI::App& run, std::vector<std::string>& words) {
  auto first = words.begin() + 1;
  while (first != words.end() && first->starts_with('-') && *first != "--") {
    const CLI::Option* option = run.get_option_no_throw(*first);
    const bool takes_next = option != nullptr && option->get_items_expected_max() > 0;
    first += takes_next && first + 1 != words.end() ? 2 : 1;
  }
  std::vector<std::string> command(first != words.end() && *first == "--" ? first + 1 : first, words.end());
  words.erase(first, words.end());
  return command;
}

// The parser would take the word after `--name=` for its value, and that word may be `--dry-run`.
Result<> settle_empty_values(const CLI::App& command, std::vector<std::string>& words) {
  constexpr std::string_view kUnsetWhenEmpty[] = {
      "--kubeconfig",    "--client-connection-kubeconfig", "--context",
      "--tls-cert-file", "--tls-private-key-file",         "--feature-gates"};
  for (auto word = words.begin(); word != words.end();) {
    const bool is_empty = word->starts_with("--") && word->find('=') == word->size() - 1;
    const std::string name = word->substr(0, word->size() - 1);
    const CLI::Option* option = is_empty ? command.get_option_no_throw(name) : nullptr;
    if (option != nullptr && !option->get_group().empty() && std::ranges::count(kUnsetWhenEmpty, name) == 0) {
      return fail("{} has no value", *word);
    }
    word = option != nullptr ? words.erase(word) : word + 1;
  }
  return {};
}

int report(const Error& error, int status) {
  log::write_lines(log::Level::error, error.message);
  return status;
}

std::string no_such_command(const CLI::App& app, const std::string& word) {
  std::vector<std::string_view> names;
  for (const CLI::App* each : visible_commands(app)) names.emplace_back(each->get_name());
  const auto meant = closest(word, names);
  return fmt::format("{} is not a command; {}", quote(word),
                     meant ? fmt::format("did you mean {}?", quote(*meant)) : "see sublet --help");
}

}  // namespace

int dispatch(std::string_view program, std::vector<std::string> words) {
  // kubectl finds a plugin, and its completer, by these names.
  CommandLine line(program.ends_with("kubectl-sublet"));
  if (program.ends_with("kubectl_complete-sublet")) words.insert(words.begin(), "__complete");
  CLI::App& app = line.app;

  if (words.empty()) words = {"help"};
  if (words.front() == "help") {
    words.erase(words.begin());
    words.emplace_back("--help");
  }
  const std::string command = words.front();
  if (command == "__complete") return complete(app, std::span(words).subspan(1)) ? 0 : kFailed;
  // The parser would pass over it, and take a later word for the command.
  if (!command.starts_with('-') && &command_named(app, words) == &app) {
    return report({no_such_command(app, command)}, kMisused);
  }
  if (command == "run") line.command_to_run = take_command(command_named(app, words), words);
  const int misused = command == "run" ? kRunFailed : kMisused;
  if (const Result<> settled = settle_empty_values(command_named(app, words), words); !settled) {
    return report(settled.error(), misused);
  }
  try {
    std::ranges::reverse(words);
    app.parse(words);
  } catch (const CLI::Success& request) {
    return app.exit(request);
  } catch (const CLI::ParseError& error) {
    if (app.get_subcommands().empty()) return report({no_such_command(app, command)}, misused);
    log::error("{}; see sublet {} --help", error.what(), command);
    return misused;
  }

  const Result<> done = line.execute();
  return done ? 0 : report(done.error(), app.got_subcommand("run") ? kRunFailed : kFailed);
}

}  // namespace sublet::cli
