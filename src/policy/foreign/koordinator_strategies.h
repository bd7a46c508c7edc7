#pragma once

#include <span>

#include "policy/foreign/settings.h"

// Each turns Koordinator's defaults with `layers` over them, the weakest first, into part of a QoSPolicy's spec.
// It writes out every field that has an effect, so that its policy hides a weaker one from the same function.
namespace sublet {

Tree colocation_spec(std::span<const Settings> layers);
Tree threshold_spec(std::span<const Settings> layers);
Tree burst_spec(std::span<const Settings> layers);
Tree resource_qos_spec(std::span<const Settings> layers);
Tree system_spec(std::span<const Settings> layers);

// Only the fields of `spec.lending` that one colocation strategy gives.
Tree lending_given_by(const Settings& strategy);
// Likewise, for what a strategy and a pod's annotation have in common.
Tree burst_given_by(const Settings& strategy);
Tree memory_qos_given_by(const Settings& memory, std::string_view widest_kill);
Tree default_memory_qos(bool of_system);

}  // namespace sublet
