#pragma once

#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

namespace sublet::cli {

enum class Tone { plain, strong, faint, good, wary, bad, service, batch, chosen };

// A terminal that can do more than print lines.
bool is_capable_terminal(int descriptor);
// Of standard output: never when it is piped, or under NO_COLOR.
bool wants_colour();
// Of standard output, or 80 when it is piped.
std::size_t terminal_width();

// `text` as it is, unless colour is wanted.
std::string in_tone(Tone tone, std::string_view text);

// Breaks between words.
std::vector<std::string> wrap(std::string_view text, std::size_t width);

}  // namespace sublet::cli
