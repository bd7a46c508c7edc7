#include "controller/uninstall.h"

#include "base/quantity.h"
#include "cli/commands.h"

namespace sublet::cli {

Result<> uninstall_command(const UninstallArguments& arguments) {
  const auto timeout = parse_duration(arguments.timeout);
  if (!timeout) return std::unexpected(timeout.error().during("--timeout"));
  return controller::uninstall({{arguments.kubeconfig, arguments.context}, arguments.daemon_set, *timeout});
}

}  // namespace sublet::cli
