#include "cli/output/output.h"

namespace sublet::cli {

std::string version() { return SUBLET_VERSION; }

Result<> version_command(Format format) {
  return print(Tree::map({{"version", version()}, {"apiVersions", Tree::list({"sublet.io/v1alpha1"})}}), format,
               [](const Tree& about) { return fmt::format("sublet {}\n", about["version"].text); });
}

}  // namespace sublet::cli
