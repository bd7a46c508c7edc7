#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace sublet::kube {

// For one segment of a path, or one value of a query.
std::string url_escape(std::string_view text);

std::string to_base64(std::string_view bytes);
// White space is passed over.
std::optional<std::string> from_base64(std::string_view text);

// Printable, and of at most `most` bytes. What is cut ends in "...", after a whole character.
std::string abridge(std::string_view text, std::size_t most);

}  // namespace sublet::kube
