#include "cli/flags/command_line.h"
#include "cli/output/output.h"
#include "policy/settings/spec.h"

namespace sublet::cli {

void add_own_commands(CommandLine& line) {
  line.with_output(line.add({"version", "Show this program's version", "sublet version -o json"},
                            [&line] { return version_command(line.format()); }));

  auto& shell = line.keep<std::string>();
  line.add({"completion", "Print a script that completes commands and flags", "source <(sublet completion bash)"},
           [&shell] { return print_completion_script(shell); })
      .add_option("SHELL", shell, "The shell that is to read it")
      ->required()
      ->check(CLI::IsMember({"bash", "zsh", "fish"}));

  auto& folder = line.keep<std::string>();
  line.add_hidden("manual", [&] { return write_man_pages(line.app, folder); })
      .add_option("DIR", folder, "Where to write the man pages")
      ->required();

  auto& form = line.keep<std::string>();
  line.add_hidden("schema", [&form] { return print_text(form == "crd" ? crd_spec_yaml() : reference_page()); })
      .add_option("FORM", form, "How to print the fields of a QoSPolicy")
      ->required()
      ->check(CLI::IsMember({"crd", "reference"}));
}

}  // namespace sublet::cli
