#include "kernel/cgroup/undo_xattr.h"

#include <fcntl.h>
#include <linux/limits.h>
#include <sys/xattr.h>

#include "base/text.h"

namespace sublet::kernel {
namespace {

constexpr std::string_view kOriginalPrefix = "was=";

std::string attribute_of(Knob knob) { return "user.sublet." + name_of(knob); }

Fd open_itself(const CgroupDir& dir) {
  auto folder = dir.open_file(".", O_RDONLY);
  return folder ? std::move(*folder) : Fd();
}

}  // namespace

Result<> set_undo_xattr(const CgroupDir& dir, Knob knob, const UndoXattr& xattr) {
  std::string text;
  for (const RawValue& raw : xattr.levels) text += to_string(raw) + ' ';
  if (xattr.original) text += fmt::format("{}{}", kOriginalPrefix, to_string(*xattr.original));
  const Fd folder = open_itself(dir);
  if (::fsetxattr(folder.get(), attribute_of(knob).c_str(), text.data(), text.size(), 0) == 0) return {};
  return errno == EOPNOTSUPP ? Result<>{} : fail_errno("marking {}", dir.path());
}

void clear_undo_xattr(const CgroupDir& dir, Knob knob) {
  ::fremovexattr(open_itself(dir).get(), attribute_of(knob).c_str());
}

std::optional<UndoXattr> read_undo_xattr(const CgroupDir& dir, Knob knob) {
  const Fd folder = open_itself(dir);
  ssize_t size = ::fgetxattr(folder.get(), attribute_of(knob).c_str(), nullptr, 0);
  std::string text(size > 0 ? XATTR_SIZE_MAX : 0, '\0');  // A list of CPUs can be long.
  if (size > 0) size = ::fgetxattr(folder.get(), attribute_of(knob).c_str(), text.data(), text.size());
  if (size < 0 && errno != ENODATA) return std::nullopt;
  UndoXattr xattr;
  for (const std::string_view word : split({text.data(), size < 0 ? 0 : static_cast<std::size_t>(size)}, ' ')) {
    if (word.starts_with(kOriginalPrefix)) {
      xattr.original = parse_raw_value(word.substr(kOriginalPrefix.size()));
    } else if (const auto raw = parse_raw_value(word)) {
      xattr.levels.push_back(*raw);
    }
  }
  return xattr;
}

}  // namespace sublet::kernel
