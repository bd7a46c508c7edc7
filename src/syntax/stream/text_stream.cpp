#include "syntax/stream/text_stream.h"

#include <unistd.h>

#include "syntax/source_text.h"

namespace sublet {

Result<bool> TextStream::read_into(std::string& bytes) const {
  char buffer[1 << 16];
  ssize_t count = 0;
  while ((count = ::read(descriptor_, buffer, sizeof buffer)) < 0) {
    if (errno != EINTR) return std::unexpected(errno_error(errno));
  }
  bytes.append(buffer, static_cast<std::size_t>(count));
  return count > 0;
}

Result<bool> TextStream::extend(std::string& text) {
  if (has_started_ && encoding_ == nullptr) return read_into(text);
  Result<bool> more = read_into(unconverted_);
  while (!has_started_ && more.value_or(false) && unconverted_.size() < 3) more = read_into(unconverted_);
  RETURN_IF_FAILED(more);
  if (!std::exchange(has_started_, true)) {
    encoding_ = utf16_encoding(unconverted_);
    unconverted_.erase(0, encoding_ != nullptr ? 2 : unconverted_.starts_with(kByteOrderMark) ? 3 : 0);
    if (encoding_ == nullptr) text += std::exchange(unconverted_, {});
  }
  if (encoding_ != nullptr) RETURN_IF_FAILED(convert_utf16(encoding_, unconverted_, text));
  if (!*more && !unconverted_.empty()) return fail("{}", kBrokenUtf16);
  return more;
}

}  // namespace sublet
