#include <sys/stat.h>

#include "base/file.h"
#include "base/text.h"
#include "cli/flags/command_line.h"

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

std::string option_entry(const CLI::Option& option) {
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
  return fmt::format(".TP\n\\fB{}\\fR{}\n{}.{}{}\n", roff(join(names, ", ")),
                     type.empty() ? "" : fmt::format(" \\fI{}\\fR", roff(type)), roff(option.get_description()),
                     option.get_required() ? " Required." : "",
                     fallback.empty() ? "" : fmt::format(" By default {}.", roff(fallback)));
}

std::string options_section(const CLI::App& command) {
  std::string text = ".SH OPTIONS\n";
  for (const std::string& group : command.get_groups()) {
    if (group.empty()) continue;
    if (group != "Options") text += fmt::format(".SS {}\n", roff(group));
    for (const CLI::Option* option : command.get_options()) {
      if (option->get_group() == group) text += option_entry(*option);
    }
  }
  return text;
}

std::string man_page(const CLI::App& command) {
  const std::vector<const CLI::App*> commands = visible_commands(command);
  const bool is_run = command.get_name() == "run";
  std::string operands = !commands.empty() ? " COMMAND" : is_run ? " -- COMMAND..." : "";
  for (const CLI::Option* option : command.get_options()) {
    if (!option->get_positional()) continue;
    operands += option->get_required() ? " " + option->get_name() : fmt::format(" [{}]", option->get_name());
  }
  std::string title = full_name(command, '-');
  std::ranges::transform(title, title.begin(), [](char each) { return static_cast<char>(std::toupper(each)); });
  std::string text = fmt::format(
      ".TH {} 1 \"\" \"sublet {}\" \"sublet manual\"\n.ad l\n.nh\n.SH NAME\n{} \\- {}\n.SH SYNOPSIS\n\\fB{}\\fR "
      "[OPTIONS]{}\n",
      roff(title), version(), roff(full_name(command, '-')), roff(command.get_description()), full_name(command, ' '),
      roff(operands));
  if (!commands.empty()) text += ".SH COMMANDS\n";
  for (const CLI::App* each : commands) {
    text += fmt::format(".TP\n\\fB{}\\fR(1)\n{}.\n", roff(full_name(*each, '-')), roff(each->get_description()));
  }
  text += options_section(command) + ".SH EXAMPLES\n.EX\n";
  const std::string footer = command.get_footer();
  for (const std::string_view line : split(footer, '\n')) {
    if (line.starts_with("  ")) text += roff(trim(line)) + '\n';
  }
  text += ".EE\n.SH EXIT STATUS\n";
  text += is_run ? "That of the command; 125 if sublet itself failed, 126 if the command cannot be run, 127 if it is "
                   "not found.\n"
                 : "0 when done, 1 on failure, 2 for a wrong command line.\n";
  text += ".SH SEE ALSO\n";
  return text + (command.get_parent() != nullptr ? "\\fBsublet\\fR(1)\n" : "The manual, in /usr/share/doc/sublet.\n");
}

Result<> write_man_pages(const CLI::App& app, const std::string& folder) {
  if (::mkdir(folder.c_str(), 0755) != 0 && errno != EEXIST) return fail_errno("making {}", printable(folder));
  for (std::vector<const CLI::App*> left{&app}; !left.empty();) {
    const CLI::App& command = *left.back();
    left.pop_back();
    std::ranges::copy(visible_commands(command), std::back_inserter(left));
    RETURN_IF_FAILED(write_file(fmt::format("{}/{}.1", folder, full_name(command, '-')), man_page(command), 0644));
  }
  return {};
}

}  // namespace

void add_manual_command(CommandLine& line) {
  auto& folder = line.keep<std::string>();
  line.add_hidden("manual", [&] { return write_man_pages(line.app, folder); })
      .add_option("DIR", folder, "Where to write the man pages")
      ->required();
}

}  // namespace sublet::cli
