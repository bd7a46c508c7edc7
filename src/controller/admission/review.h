#pragma once

#include "base/error.h"
#include "syntax/tree.h"

namespace sublet::controller {

inline constexpr std::string_view kReviewVersion = "admission.k8s.io/v1";

// The request in an AdmissionReview, with only the fields that are judged.
Result<Tree> read_review(std::string_view body);

// Enough of its shape for it to be edited.
bool is_shaped_like_a_pod(const Tree& object);
bool is_shaped_like_a_job(const Tree& object);

}  // namespace sublet::controller
