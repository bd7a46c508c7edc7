#pragma once

#include "syntax/tree.h"

namespace sublet::controller {

// The JSON patch with which a Job's retries outlast evictions. It is empty for a Job that has its own rule against
// that, or no room for one more.
//
// A Job whose pods restart in place can have no failure rule. It is only made to wait until a pod has ended, which
// gives the controller time to take the pod out of its count.
Tree keep_retries(const Tree& job);

// A pod as the Job's controller will make it, as far as a policy can tell.
Tree pod_of_job(const Tree& job);

}  // namespace sublet::controller
