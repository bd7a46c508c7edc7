#include "state/records.h"

namespace sublet::agent {

std::string log_line(const AuditEntry& entry, TargetNames names) {
  std::string line = fmt::format("{} {}", entry.action, for_people(entry.target, names));
  if (!entry.file.empty()) line += fmt::format(" {}={}", entry.file, entry.value);
  if (!entry.old_value.empty()) line += fmt::format(" (was {})", entry.old_value);
  return fmt::format("{}: {}", line, entry.reason);
}

AuditEntry audit_of_write(std::string action, const Setting& setting, kernel::CgroupVersion version,
                          const kernel::RawValue& from, const kernel::RawValue& to, std::string reason) {
  const kernel::FileWrite before = kernel::file_write(setting.knob, from, version);
  kernel::FileWrite after = kernel::file_write(setting.knob, to, version);
  const bool same_file = std::string_view(before.file) == after.file;
  return {.action = std::move(action),
          .target = setting.target,
          .file = after.file,
          .old_value = same_file ? before.text : fmt::format("{}={}", before.file, before.text),
          .value = std::move(after.text),
          .reason = std::move(reason)};
}

}  // namespace sublet::agent
