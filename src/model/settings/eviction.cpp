#include "model/settings/eviction.h"

namespace sublet {

std::string_view to_string(Severity severity) {
  return severity == Severity::soft ? "soft" : severity == Severity::hard ? "hard" : "urgent";
}

}  // namespace sublet
