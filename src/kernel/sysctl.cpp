#include "kernel/sysctl.h"

#include <algorithm>

#include "base/file.h"
#include "base/text.h"

namespace sublet::kernel {

Result<std::int64_t> read_sysctl(std::string_view name) {
  std::string path = fmt::format("/proc/sys/{}", name);
  std::ranges::replace(path, '.', '/');
  ASSIGN_OR_RETURN(const auto text, read_file(path, 4_KiB));
  const auto number = parse_integer(trim(text));
  if (!number) return fail("{}: {} is not a number", name, quote(trim(text)));
  return *number;
}

}  // namespace sublet::kernel
