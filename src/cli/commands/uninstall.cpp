#include "cli/cluster/uninstall.h"

#include <unistd.h>

#include "base/file.h"
#include "base/log.h"
#include "base/quantity.h"
#include "base/text.h"
#include "cli/inputs.h"
#include "cli/output/output.h"

namespace sublet::cli {

Result<> uninstall_command(const UninstallArguments& arguments, Format format) {
  const auto timeout = parse_flag("--timeout", arguments.timeout, parse_duration);
  RETURN_IF_FAILED(timeout);
  Tree steps = Tree::list();
  const auto say = [&](std::string_view step) {
    steps.push(step);
    if (format != Format::table) return log::info("{}", step);
    std::ignore = write_all(STDOUT_FILENO, printable(step) + '\n');
  };
  Result<> done = uninstall({arguments.cluster, arguments.daemon_set, *timeout, say});
  const Tree result = Tree::map(
      {{"uninstalled", done.has_value()}, {"steps", steps}, {"error", done ? Tree() : Tree(done.error().message)}});
  RETURN_IF_FAILED(print(result, format, [](const Tree&) { return std::string(); }));
  return done;
}

}  // namespace sublet::cli
