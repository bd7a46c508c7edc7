#pragma once

#include "model/numa.h"
#include "syntax/field.h"

namespace sublet {

// The kubelet's reservedMemory, which a QoSPolicy writes in the same way.
numa::Reservation read_reserved_memory(const Field& list);

struct KubeletSettings {
  numa::Settings settings;
  Bytes due;  // What reservedMemory must add up to.
  std::string made_of;
  std::string reserved_at;  // For errors.
  std::vector<std::string> notes;
};

// A KubeletConfiguration, as a file or as /configz gives it.
Result<KubeletSettings> read_kubelet_settings(std::string_view text, std::string_view file,
                                              const numa::Machine& machine);

}  // namespace sublet
