// A memory surge: touches anonymous memory up to a size, prints `holding MIB`, and stays until a signal ends it.
// The rate that it achieved goes to stderr, since a machine may not manage the one asked for.
// Time lost to a stall is made up in a burst, unless the rate is to be `--steady`.
#include <fmt/core.h>
#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>
#include <chrono>
#include <csignal>
#include <thread>

#include "flags.h"

namespace workload {
namespace {

using Clock = std::chrono::steady_clock;
using Seconds = std::chrono::duration<double>;

constexpr std::size_t kMebibyte = std::size_t{1} << 20U;
constexpr std::uint64_t kMostMebibytes = std::uint64_t{1} << 24U;

std::span<volatile char> map_untouched(std::size_t bytes) {
  void* const start =
      ::mmap(nullptr, bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
  if (start == MAP_FAILED) throw_errno("mapping memory");
  // A fault for every small page can cost more than 1 GiB/s allows. Where this advice is refused, growth is slower.
  ::madvise(start, bytes, MADV_HUGEPAGE);
  return {static_cast<volatile char*>(start), bytes};
}

void grow(Flags& flags) {
  const std::uint64_t mebibytes = flags.required_number("--to", 1, kMostMebibytes);
  const auto rate = flags.number("--rate", 1, kMostMebibytes);
  const bool steady = flags.present("--steady");
  const bool ignore_term = flags.present("--ignore-term");
  flags.finish();
  if (ignore_term && std::signal(SIGTERM, SIG_IGN) == SIG_ERR) throw_errno("ignoring SIGTERM");

  const auto memory = map_untouched(mebibytes * kMebibyte);
  const auto page_bytes = static_cast<std::size_t>(::sysconf(_SC_PAGESIZE));
  const auto start = Clock::now();
  Seconds due{};
  for (std::size_t held = 1; held <= mebibytes; ++held) {
    for (std::size_t at = (held - 1) * kMebibyte; at < held * kMebibyte; at += page_bytes) memory[at] = 1;
    if (!rate) continue;
    due += Seconds(1 / static_cast<double>(*rate));
    if (steady) due = std::max<Seconds>(due, Clock::now() - start);
    std::this_thread::sleep_until(start + due);
  }
  const Seconds took = Clock::now() - start;

  fmt::print(stderr, "grew at {:.0f} MiB/s\n", static_cast<double>(mebibytes) / took.count());
  announce(fmt::format("holding {}", mebibytes));
  while (true) ::pause();
}

}  // namespace
}  // namespace workload

int main(int argc, char** argv) {
  return workload::run_main({argv, static_cast<std::size_t>(argc)},
                            "sublet-grow --to MIB [--rate MIB_PER_SECOND [--steady]] [--ignore-term]", workload::grow);
}
