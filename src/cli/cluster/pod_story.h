#pragma once

#include "cli/cluster/session.h"
#include "model/pod.h"

// What the API server can say of a pod that no agent has, and of a Job. It needs no right outside their namespace.
namespace sublet::cli {

struct Subject {
  enum class Kind { running_pod, other_pod, gone_pod, job };

  Kind kind = Kind::gone_pod;
  PodName name;
  Tree object;                     // Null for a pod that has gone.
  std::vector<std::string> nodes;  // Where the pod is, or is known to have been.
};

// `name` is NAME, NAMESPACE/NAME or job/NAME. A pod that has gone need not have left any trace.
Result<Subject> find_subject(Session& session, const std::string& name, const std::optional<std::string>& space);

// What `sublet explain` prints for it.
Result<Tree> story_of(Session& session, const Subject& subject);
std::string story_for_people(const Tree& story);

}  // namespace sublet::cli
