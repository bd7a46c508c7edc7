#include "objects/object_stream.h"

#include <algorithm>

#include "base/text.h"
#include "syntax/source_text.h"
#include "syntax/stream/json_stream.h"

namespace sublet {
namespace {

// Up to this, a file gets the reader that is most forgiving and most exact about faults.
constexpr Bytes kReadWhole = 4_MiB;

}  // namespace

Result<> stream_objects(int descriptor, std::string_view file, const FieldMask& mask, Faults& faults,
                        const std::function<void(const Object&)>& take) {
  Bytes since_last_piece;
  const PieceTaker open = [&](const Tree& piece, const Tree* list) {
    since_last_piece = {};
    const Field field(piece, file, faults);
    const std::string_view list_kind = list != nullptr ? std::string_view((*list)["kind"].text) : "";
    const std::string_view implied = list_kind.ends_with("List") ? list_kind.substr(0, list_kind.size() - 4) : "";
    std::ranges::for_each(objects_in(field, implied), take);
  };

  TextStream stream(descriptor);
  const auto extend = [&](std::string& text) -> Result<bool> {
    auto more = stream.extend(text);
    if (!more) return std::unexpected(more.error().during("{}", printable(file)));
    return more;
  };
  std::string text;
  while (std::ssize(text) <= kReadWhole.count) {
    ASSIGN_OR_RETURN(const bool more, extend(text));
    if (more) continue;
    ASSIGN_OR_RETURN(const auto documents, parse_documents(text, file));
    for (const Tree& document : documents) open(document, nullptr);
    return {};
  }
  if (trim(text).starts_with('{')) return stream_json(std::move(text), &stream, file, mask, open);

  // Joining files leaves byte order marks between them, and one may lie across two reads.
  const auto drop_marks = [&]() -> Result<> {
    for (Result<bool> more = true; *more && (text.ends_with('\xef') || text.ends_with("\xef\xbb"));) {
      more = extend(text);
      RETURN_IF_FAILED(more);
    }
    text = to_plain_text(text);
    return {};
  };
  RETURN_IF_FAILED(drop_marks());
  std::size_t given = 0;
  const auto read = [&](std::span<char> buffer) -> Result<std::size_t> {
    while (given == text.size()) {
      text.clear();
      given = 0;
      ASSIGN_OR_RETURN(const bool more, extend(text));
      if (!more) break;
      RETURN_IF_FAILED(drop_marks());
    }
    const std::size_t count = text.copy(buffer.data(), buffer.size(), given);
    given += count;
    since_last_piece += {static_cast<std::int64_t>(count)};
    if (since_last_piece <= kLargestPiece) return count;
    return fail("{}: one object is larger than the limit of {}", printable(file), kLargestPiece);
  };
  return stream_documents(read, file, open);
}

}  // namespace sublet
