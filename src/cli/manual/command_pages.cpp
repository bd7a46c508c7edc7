#include <sys/stat.h>

#include <ranges>

#include "base/file.h"
#include "base/text.h"
#include "cli/manual/pages.h"

namespace sublet::cli {
namespace {

// One line of text, which roff must not take for a request or turn into typographic dashes and quotes.
std::string roff(std::string_view text) {
  std::string escaped = text.starts_with('.') ? "\\&" : "";
  for (const char each : text) {
    switch (each) {
      case '-': escaped += "\\-"; break;
      case '\\': escaped += "\\e"; break;
      case '\'': escaped += "\\(aq"; break;
      case '`': escaped += "\\(ga"; break;
      case '~': escaped += "\\(ti"; break;
      default: escaped += each;
    }
  }
  return escaped;
}

std::string full_name(const CLI::App& command, char separator) {
  std::string name = command.get_name();
  for (const CLI::App* above = command.get_parent(); above != nullptr; above = above->get_parent()) {
    name.insert(0, above->get_name() + separator);
  }
  return name;
}

// With their own subcommands, each after its parent.
std::vector<const CLI::App*> all_commands(const CLI::App& parent) {
  std::vector<const CLI::App*> all{&parent};
  for (std::size_t at = 0; at < all.size(); ++at) {
    const std::vector<const CLI::App*> children = visible_commands(*all[at]);
    all.insert(all.begin() + static_cast<std::ptrdiff_t>(at) + 1, children.begin(), children.end());
  }
  return all;
}

struct OptionWords {
  std::string group;
  std::string names;
  std::string value;
  std::string meaning;
};

OptionWords words_for(const CLI::Option& option) {
  std::string type = option.get_items_expected_max() > 0 ? option.get_type_name() : "";
  if (const std::size_t choices = type.find('{'); choices != std::string::npos) type.erase(0, choices);
  if (const std::size_t check = type.find(':'); check != std::string::npos && !type.starts_with('[')) type.erase(check);
  // So that a long list can break across lines.
  for (std::size_t at = 0; (at = type.find(',', at)) != std::string::npos;) type.insert(++at, " ");
  std::vector<std::string> names;
  for (const std::string& name : option.get_snames()) names.push_back("-" + name);
  for (const std::string& name : option.get_lnames()) names.push_back("--" + name);
  if (names.empty()) names.push_back(option.get_name());
  // That default depends on who builds the page.
  const std::string fallback = option.get_name() == "--state-dir"
                                   ? "/var/lib/sublet for root, and ~/.local/state/sublet for others"
                                   : option.get_default_str();
  return {option.get_group() == "Options" ? "" : option.get_group(), join(names, ", "), type,
          fmt::format("{}.{}{}", option.get_description(), option.get_required() ? " Required." : "",
                      fallback.empty() ? "" : fmt::format(" By default {}.", fallback))};
}

std::vector<OptionWords> options_of(const CLI::App& command) {
  std::vector<OptionWords> all;
  for (const std::string& group : command.get_groups()) {
    for (const CLI::Option* option : command.get_options()) {
      if (!group.empty() && option->get_group() == group) all.push_back(words_for(*option));
    }
  }
  return all;
}

std::string operands_of(const CLI::App& command) {
  std::string operands = !visible_commands(command).empty() ? " COMMAND"
                         : command.get_name() == "run"      ? " -- COMMAND..."
                                                            : "";
  for (const CLI::Option* option : command.get_options()) {
    if (!option->get_positional()) continue;
    operands += option->get_required() ? " " + option->get_name() : fmt::format(" [{}]", option->get_name());
  }
  return operands;
}

std::string examples_of(const CommandLine::Words& words) { return join(split(words.example, '\n'), "\n", trim); }

// Paragraphs, lists and `code`, which is all the Markdown that a description has.
std::string description_in_roff(std::string_view description) {
  std::string text;
  bool is_code = false;
  for (const auto part : std::views::split(trim(description), '\n')) {
    std::string_view line = trim(std::string_view(part));
    if (line.starts_with("- ")) {
      text += ".IP \\(bu 2\n";
      line.remove_prefix(2);
    }
    std::string written = line.empty() ? ".PP" : roff(line);
    for (std::size_t at = 0; (at = written.find("\\(ga", at)) != std::string::npos; is_code = !is_code) {
      written.replace(at, 4, is_code ? "\\fR" : "\\fB");
    }
    text += written + '\n';
  }
  // A list brings its own space.
  for (std::size_t at = 0; (at = text.find(".PP\n.IP", at)) != std::string::npos;) text.erase(at, 4);
  return text;
}

std::string man_page(const CLI::App& command, const CommandLine::Words& words) {
  const std::vector<const CLI::App*> commands = visible_commands(command);
  std::string title = full_name(command, '-');
  std::ranges::transform(title, title.begin(), [](char each) { return static_cast<char>(std::toupper(each)); });
  std::string text = fmt::format(
      ".TH {} 1 \"\" \"sublet {}\" \"sublet manual\"\n.ad l\n.nh\n.SH NAME\n{} \\- {}\n.SH SYNOPSIS\n\\fB{}\\fR "
      "[OPTIONS]{}\n.SH DESCRIPTION\n{}",
      roff(title), version(), roff(full_name(command, '-')), roff(command.get_description()), full_name(command, ' '),
      roff(operands_of(command)), description_in_roff(words.description));
  if (!commands.empty()) text += ".SH COMMANDS\n";
  for (const CLI::App* each : commands) {
    text += fmt::format(".TP\n\\fB{}\\fR(1)\n{}.\n", roff(full_name(*each, '-')), roff(each->get_description()));
  }
  text += ".SH OPTIONS\n";
  for (std::string shown; const auto& [group, names, value, meaning] : options_of(command)) {
    if (std::exchange(shown, group) != group) text += fmt::format(".SS {}\n", roff(group));
    text += fmt::format(".TP\n\\fB{}\\fR{}\n{}\n", roff(names),
                        value.empty() ? "" : fmt::format(" \\fI{}\\fR", roff(value)), roff(meaning));
  }
  text += fmt::format(".SH EXAMPLES\n.EX\n{}\n.EE\n.SH EXIT STATUS\n", roff(examples_of(words)));
  text += command.get_name() == "run"
              ? "That of the command; 125 if sublet itself failed, 126 if the command cannot be run, 127 if it is "
                "not found.\n"
              : "0 when done, 1 on failure, 2 for a wrong command line.\n";
  text += ".SH SEE ALSO\n";
  return text + (command.get_parent() != nullptr ? "\\fBsublet\\fR(1)\n" : "The manual, in /usr/share/doc/sublet.\n");
}

std::string markdown_section(const CLI::App& command, const CommandLine::Words& words) {
  const std::string name = full_name(command, ' ');
  std::string text =
      fmt::format("\n## `{}`\n\n`{} [OPTIONS]{}`\n\n{}\n", name, name, operands_of(command), trim(words.description));
  const std::vector<const CLI::App*> commands = visible_commands(command);
  if (!commands.empty()) text += "\n| Command | Use it to |\n|---|---|\n";
  for (const CLI::App* each : commands) {
    text += fmt::format("| [`{}`](#{}) | {} |\n", each->get_name(), full_name(*each, '-'), each->get_description());
  }
  for (std::optional<std::string> shown; const auto& [group, names, value, meaning] : options_of(command)) {
    if (names == "-h, --help" || !commands.empty()) continue;
    if (std::exchange(shown, group) != group) {
      text += fmt::format("\n| {} | Meaning |\n|---|---|\n", group.empty() ? "Option" : group);
    }
    text += fmt::format("| `{}{}{}` | {} |\n", names, value.empty() ? "" : " ", value, meaning);
  }
  return commands.empty() ? fmt::format("{}\n```sh\n{}\n```\n", text, examples_of(words)) : text;
}

}  // namespace

Result<> write_man_pages(const CommandLine& line, const std::string& folder) {
  if (::mkdir(folder.c_str(), 0755) != 0 && errno != EEXIST) return fail_errno("making {}", printable(folder));
  for (const CLI::App* command : all_commands(line.app)) {
    RETURN_IF_FAILED(write_file(fmt::format("{}/{}.1", folder, full_name(*command, '-')),
                                man_page(*command, line.words_of(*command)), 0644));
  }
  return {};
}

std::string command_reference(const CommandLine& line) {
  std::string page = "# Commands\n";
  for (const CLI::App* command : all_commands(line.app)) page += markdown_section(*command, line.words_of(*command));
  return page;
}

}  // namespace sublet::cli
