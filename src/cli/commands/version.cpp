#include "cli/flags/command_line.h"
#include "cli/output/output.h"

namespace sublet::cli {
namespace {

Result<> version_command(Format format) {
  return print(Tree::map({{"version", version()}, {"apiVersions", Tree::list({"sublet.io/v1alpha1"})}}), format,
               [](const Tree& about) { return fmt::format("sublet {}\n", about["version"].text); });
}

constexpr std::string_view kVersionDescription = R"(
The chart and the image of a release have the same version as the program.
)";

}  // namespace

std::string version() { return SUBLET_VERSION; }

void add_version_command(CommandLine& line) {
  line.with_output(line.add({"version", "Show this program's version", "sublet version -o json", kVersionDescription},
                            [&line] { return version_command(line.format()); }));
}

}  // namespace sublet::cli
