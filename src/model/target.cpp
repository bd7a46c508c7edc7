#include "model/target.h"

namespace sublet {

std::string to_string(const Target& target) {
  switch (target.kind) {
    case Target::Kind::node: return "node";
    case Target::Kind::root_group: return "qos/guaranteed";
    case Target::Kind::burstable_group: return "qos/burstable";
    case Target::Kind::best_effort_group: return "qos/besteffort";
    case Target::Kind::pod: return fmt::format("pod/{}", to_string(target.pod));
    case Target::Kind::container: return fmt::format("container/{}/{}", to_string(target.pod), target.container);
  }
  return {};
}

}  // namespace sublet
