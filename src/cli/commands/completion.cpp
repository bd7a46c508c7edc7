#include <unistd.h>

#include "base/file.h"
#include "base/text.h"
#include "cli/flags/command_line.h"

namespace sublet::cli {
namespace {

// The last line of an answer tells the shell whether to offer files.
constexpr std::string_view kOfferFiles = ":0\n";
constexpr std::string_view kOfferNoFiles = ":4\n";

// Each script asks `sublet __complete`, so none can fall behind the flags.
constexpr std::string_view kBashScript = R"sh(_sublet() {
  local line word=${COMP_WORDS[COMP_CWORD]} before=()
  # bash splits --flag=value in three.
  for line in "${COMP_WORDS[@]:1:COMP_CWORD-1}"; do [[ $line == = ]] || before+=("$line"); done
  [[ $word != = ]] || word=
  COMPREPLY=()
  while IFS= read -r line; do
    case $line in
      :0) compopt -o default 2>/dev/null ;;
      :*) ;;
      *) COMPREPLY+=("${line%%$'\t'*}") ;;
    esac
  done < <("${COMP_WORDS[0]}" __complete "${before[@]}" "$word" 2>/dev/null)
}
complete -F _sublet sublet
)sh";

constexpr std::string_view kZshScript = R"sh(#compdef sublet
_sublet() {
  local -a lines choices before=("${(@)words[2,CURRENT-1]}")
  if compset -P '--*='; then before+=("${IPREFIX%=}"); fi
  lines=("${(@f)$("${words[1]}" __complete "${before[@]}" "$PREFIX" 2>/dev/null)}")
  if [[ ${lines[-1]} == :0 ]]; then
    _files
  else
    choices=("${(@)lines[1,-2]/$'\t'/:}")
    _describe sublet choices
  fi
}
if [[ ${funcstack[1]} == _sublet ]]; then _sublet "$@"; else compdef _sublet sublet; fi
)sh";

constexpr std::string_view kFishScript = R"sh(function __sublet_complete
    set -l words (commandline -opc)
    set -l word (commandline -ct)
    set -l program $words[1]
    set -e words[1]
    set -l lines ($program __complete $words "$word" 2>/dev/null)
    if test "$lines[-1]" = :0
        __fish_complete_path "$word"
    else
        string match -v ':*' -- $lines
    end
end
complete -c sublet -f -a '(__sublet_complete)'
)sh";

std::string offer(std::string_view typed, std::string_view choice, std::string_view meaning = {}) {
  if (!choice.starts_with(typed)) return {};
  return fmt::format("{}{}{}\n", choice, meaning.empty() ? "" : "\t", meaning);
}

// CLI11 gives a set of values only as part of the type's name, as in "TEXT:{json,yaml}".
std::string complete_value(const CLI::Option& option, std::string_view typed) {
  const std::string type = option.get_type_name();
  if (type.starts_with("FILE") || type.starts_with("DIR")) return std::string(kOfferFiles);
  std::string answer;
  if (const std::size_t open = type.find('{'); open != std::string::npos) {
    const std::string_view choices = std::string_view(type).substr(open + 1, type.rfind('}') - open - 1);
    for (const std::string_view choice : split(choices, ',')) answer += offer(typed, choice);
  }
  return answer.append(kOfferNoFiles);
}

std::string completions(const CLI::App& app, std::span<const std::string> before, std::string_view typed) {
  const CLI::App& command = command_named(app, before);
  if (std::ranges::count(before, "--") > 0) return std::string(kOfferFiles);
  if (!before.empty() && before.back().starts_with('-')) {
    const CLI::Option* option = command.get_option_no_throw(before.back());
    if (option != nullptr && option->get_items_expected_max() > 0) return complete_value(*option, typed);
  }
  std::string answer;
  for (const CLI::App* each : visible_commands(command))
    answer += offer(typed, each->get_name(), each->get_description());
  for (const CLI::Option* option : command.get_options()) {
    if (option->get_positional() && !typed.starts_with('-')) return complete_value(*option, typed);
    if (option->get_group().empty() || option->get_lnames().empty() || !typed.starts_with('-')) continue;
    answer += offer(typed, "--" + option->get_lnames().front(), option->get_description());
  }
  return answer.append(kOfferNoFiles);
}

Result<> print_completion_script(const std::string& shell) {
  return write_all(STDOUT_FILENO, shell == "bash" ? kBashScript : shell == "zsh" ? kZshScript : kFishScript);
}

constexpr std::string_view kCompletionDescription = R"(
Load the script in your shell's start-up file. The Debian package installs all three scripts for you.
)";

}  // namespace

Result<> complete(const CLI::App& app, std::span<const std::string> words) {
  if (words.empty()) return write_all(STDOUT_FILENO, completions(app, words, ""));
  return write_all(STDOUT_FILENO, completions(app, words.first(words.size() - 1), words.back()));
}

void add_completion_command(CommandLine& line) {
  auto& shell = line.keep<std::string>();
  line.add({"completion", "Print a script that completes commands and flags", "source <(sublet completion bash)",
            kCompletionDescription},
           [&shell] { return print_completion_script(shell); })
      .add_option("SHELL", shell, "The shell that is to read it")
      ->required()
      ->check(CLI::IsMember({"bash", "zsh", "fish"}));
}

}  // namespace sublet::cli
