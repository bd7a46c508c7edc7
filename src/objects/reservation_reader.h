#pragma once

#include "model/snapshot.h"
#include "syntax/field.h"
#include "syntax/json.h"

namespace sublet {

// Adds what Koordinator's annotations on a Node set aside. One that cannot be read is a fault and sets nothing aside.
// Gives the last such fault, or nothing.
std::string read_reservations(const Field& annotations, Node& node);
std::vector<FieldMask> reserving_annotations();

}  // namespace sublet
