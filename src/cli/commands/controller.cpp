#include "cli/commands.h"
#include "cli/inputs.h"
#include "controller/options.h"
#include "objects/selector_reader.h"

namespace sublet::cli {

Result<> controller_command(const ControllerArguments& arguments) {
  controller::ControllerOptions options = arguments.options;
  RETURN_IF_FAILED(parse_flag("--namespace", options.space, parse_short_name));
  const auto lifetime = parse_flag_duration("--certificate-lifetime", arguments.certificate_lifetime, 20s, 24h * 3650);
  RETURN_IF_FAILED(lifetime);
  const auto lease = parse_flag_duration("--leader-elect-lease-duration", arguments.lease_duration, 3s, 1h);
  RETURN_IF_FAILED(lease);
  options.certificate_lifetime = *lifetime;
  options.lease = *lease;
  options.reads_koordinator = !arguments.reads.empty();
  return controller::run_controller(std::move(options));
}

}  // namespace sublet::cli
