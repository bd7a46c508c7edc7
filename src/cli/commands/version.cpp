#include "cli/output/output.h"

namespace sublet::cli {

std::string version() { return SUBLET_VERSION; }

Result<> version_command(Format format) {
  return print(
      formats::Tree::map({{"version", version()}, {"apiVersions", formats::Tree::list({"sublet.io/v1alpha1"})}}),
      format, [](const formats::Tree& about) { return fmt::format("sublet {}\n", about["version"].text); });
}

}  // namespace sublet::cli
