#include "cli/manual/pages.h"
#include "cli/output/output.h"
#include "policy/settings/spec.h"

namespace sublet::cli {
namespace {

std::string generated_file(const CommandLine& line, std::string_view name) {
  constexpr const char* kNotice = "Made from src/ by scripts/manifests. Do not edit.";
  if (name == "crd") return fmt::format("# {}\n{}", kNotice, crd_spec_yaml());
  const std::string page = name == "policy"     ? reference_page()
                           : name == "commands" ? command_reference(line)
                                                : metric_reference();
  return fmt::format("<!-- {} -->\n{}", kNotice, page);
}

}  // namespace

void add_schema_command(CommandLine& line) {
  auto& name = line.keep<std::string>();
  line.add_hidden("schema", [&] { return print_text(generated_file(line, name)); })
      .add_option("FILE", name, "The QoSPolicy's schema, or a page of the reference")
      ->required()
      ->check(CLI::IsMember({"crd", "policy", "commands", "metrics"}));
}

}  // namespace sublet::cli
