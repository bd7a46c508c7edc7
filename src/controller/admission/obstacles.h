#pragma once

#include "controller/admission/onboarding.h"

// Why a pod would be refused, or would go wrong, without its ordinary CPU and memory.
namespace sublet::controller {

std::optional<std::string> obstacle_in_container(const Tree& container);

std::optional<std::string> obstacle_in_range(const Tree& range, const Tree& spec, const Pod& pod);

// Those two, and all others.
std::optional<std::string> obstacle_in_pod(const Tree& object, const Pod& pod, const Surroundings& surroundings);

}  // namespace sublet::controller
