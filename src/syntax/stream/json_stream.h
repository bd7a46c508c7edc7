#pragma once

#include "syntax/json.h"
#include "syntax/parser.h"
#include "syntax/stream/text_stream.h"

namespace sublet {

inline constexpr Bytes kLargestPiece = 32_MiB;

// As stream_documents, for JSON objects one after another. `start` is what has been read of `rest`, which may be
// null. A piece has only its own position, and none for its fields.
Result<> stream_json(std::string start, TextStream* rest, std::string_view file, const FieldMask& mask,
                     const PieceTaker& take);

}  // namespace sublet
