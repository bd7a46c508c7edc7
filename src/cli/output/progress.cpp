#include "cli/output/progress.h"

#include <unistd.h>

#include "base/file.h"
#include "base/time.h"
#include "cli/output/terminal.h"

namespace sublet::cli {

Progress::Progress(std::string doing) {
  if (!is_capable_terminal(STDERR_FILENO)) return;
  ticker_ = std::async(std::launch::async, [doing = std::move(doing), done = done_.get_future()] {
    constexpr std::string_view kClearLine = "\r\x1b[K";
    int seconds = 0;
    while (done.wait_for(1s) == std::future_status::timeout) {
      std::ignore = write_all(STDERR_FILENO, fmt::format("{}{}... {}s", kClearLine, doing, ++seconds));
    }
    if (seconds > 0) std::ignore = write_all(STDERR_FILENO, kClearLine);
  });
}

}  // namespace sublet::cli
