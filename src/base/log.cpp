#include "base/log.h"

#include <spdlog/async.h>
#include <spdlog/sinks/stdout_sinks.h>
#include <spdlog/spdlog.h>
#include <unistd.h>

#include "base/file.h"
#include "base/text.h"

namespace sublet::log {
namespace {

constexpr const char* kLogger = "sublet";
constexpr std::size_t kQueuedLines = 1024;

}  // namespace

void write(Level level, std::string_view message) {
  const std::string line = printable(message);
  if (const auto logger = spdlog::get(kLogger)) {
    constexpr spdlog::level::level_enum kLevels[] = {spdlog::level::info, spdlog::level::warn, spdlog::level::err};
    logger->log(kLevels[static_cast<int>(level)], spdlog::string_view_t(line));
  } else {
    std::ignore = write_all(STDERR_FILENO, fmt::format("sublet: {}\n", line));
  }
}

void write_lines(Level level, std::string_view message) {
  for (const std::string_view line : split(message, '\n')) write(level, line);
}

InBackground::InBackground() {
  spdlog::init_thread_pool(kQueuedLines, 1);
  spdlog::create_async_nb<spdlog::sinks::stderr_sink_mt>(kLogger)->set_pattern("%Y-%m-%dT%H:%M:%S.%eZ %l %v",
                                                                               spdlog::pattern_time_type::utc);
}

InBackground::~InBackground() { spdlog::shutdown(); }

}  // namespace sublet::log
