#include "cli/flags/command_line.h"
#include "cli/output/output.h"
#include "policy/settings/spec.h"

namespace sublet::cli {

void add_schema_command(CommandLine& line) {
  auto& form = line.keep<std::string>();
  line.add_hidden("schema", [&form] { return print_text(form == "crd" ? crd_spec_yaml() : reference_page()); })
      .add_option("FORM", form, "How to print the fields of a QoSPolicy")
      ->required()
      ->check(CLI::IsMember({"crd", "reference"}));
}

}  // namespace sublet::cli
