#include "cli/output/terminal.h"

#include <fmt/core.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include <array>

#include "base/environment.h"
#include "base/text.h"

namespace sublet::cli {

bool is_capable_terminal(int descriptor) {
  return ::isatty(descriptor) != 0 && !environment_variable("TERM").empty() && environment_variable("TERM") != "dumb";
}

bool wants_colour() { return is_capable_terminal(STDOUT_FILENO) && environment_variable("NO_COLOR").empty(); }

std::size_t terminal_width() {
  winsize size{};
  return ::ioctl(STDOUT_FILENO, TIOCGWINSZ, &size) == 0 && size.ws_col > 0 ? size.ws_col : 80;
}

std::string in_tone(Tone tone, std::string_view text) {
  constexpr std::array kCodes = {0, 1, 2, 32, 33, 31, 34, 36, 7};
  if (tone == Tone::plain || !wants_colour()) return std::string(text);
  return fmt::format("\x1b[{}m{}\x1b[0m", kCodes.at(static_cast<std::size_t>(tone)), text);
}

std::vector<std::string> wrap(std::string_view text, std::size_t width) {
  std::vector<std::string> lines;
  for (const std::string_view word : split(text, ' ')) {
    if (lines.empty() || lines.back().size() + 1 + word.size() > width) {
      lines.emplace_back(word);
    } else {
      lines.back().append(" ").append(word);
    }
  }
  return lines;
}

}  // namespace sublet::cli
