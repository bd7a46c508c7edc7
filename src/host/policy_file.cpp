#include "host/policy_file.h"

#include <sys/stat.h>

#include "base/file.h"
#include "policy/policy_reader.h"

namespace sublet::agent {
namespace {

constexpr Duration kSettling = 200ms;
// Editors remove or empty a file on the way to saving it, and taking that for "no policy" would undo everything.
constexpr Duration kSettlingWhenEmpty = 3s;

bool is_regular_or_missing(const std::string& path) {
  struct stat status{};
  return ::stat(path.c_str(), &status) != 0 || S_ISREG(status.st_mode);
}

}  // namespace

PolicyFile::Reading PolicyFile::load() {
  can_be_reread_ = is_regular_or_missing(path_);
  ASSIGN_OR_RETURN(const auto text, read_file(path_, kLargestPolicyFile));
  last_good_ = accepted_ = seen_ = text;
  return read_policy_file(text, path_);
}

std::optional<PolicyFile::Reading> PolicyFile::poll(Instant now) {
  if (!can_be_reread_) return std::nullopt;
  Result<std::string> text =
      is_regular_or_missing(path_) ? read_file(path_, kLargestPolicyFile) : fail("{}: no longer a regular file", path_);
  if (!text && text.error().code == ENOENT) text = "";
  const std::string& state = text ? *text : text.error().message;
  if (state != seen_) {
    seen_ = state;
    seen_since_ = now;
  }
  if (seen_ == accepted_ || now - seen_since_ < (seen_.empty() ? kSettlingWhenEmpty : kSettling)) return std::nullopt;
  accepted_ = seen_;
  RETURN_IF_FAILED(text);
  const Reading reading = read_policy_file(*text, path_);
  if (reading && !*reading && !text->empty()) {
    return fail("{}: it has only comments or blank lines, as if cut off; to have no policy, remove it", path_);
  }
  if (reading) last_good_ = *text;
  return reading;
}

}  // namespace sublet::agent
