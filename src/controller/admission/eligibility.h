#pragma once

#include "controller/admission/onboarding.h"

// Why a pod would be refused, or would go wrong, without its ordinary CPU and memory.
namespace sublet::controller {

std::optional<std::string> why_container_cannot_borrow(const Tree& container);

std::optional<std::string> why_range_forbids_borrowing(const Tree& range, const Tree& spec, const Pod& pod);

// Those two, and all others.
std::optional<std::string> why_pod_cannot_borrow(const Tree& object, const Pod& pod, const AdmissionContext& context);

std::optional<std::string> why_eviction_would_lose_work(const Tree& object, const AdmissionRule& rule);

}  // namespace sublet::controller
