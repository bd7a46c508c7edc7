#pragma once

#include "controller/batch/batch_pod.h"
#include "kube/request.h"

// The only writes that sublet makes to a pod. The chart's admission policy allows no others.
namespace sublet::controller {

// Its Job then neither counts it as a failure, nor waits before it makes the next. It also does not count it as a
// success if it exits with 0 when it is told to stop.
kube::Request uncounting_of(const BatchPod& pod);

// The same, with a note of what is to follow. It fails with 409 if the pod has changed, and so if it has been bound.
kube::Request mark_for_replacement(const BatchPod& pod, RunsOn next);
// With no grace, since no container of it runs, or its grace is over.
kube::Request deletion_of(const BatchPod& pod);

kube::Request release_from_queue(const BatchPod& pod);

}  // namespace sublet::controller
