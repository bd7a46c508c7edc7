// Batch work: keeps threads busy until SIGTERM or SIGINT. Prints `spinning` once they are, and `did UNITS` at the end.
//
// `--counter FILE` keeps the running total of units in FILE, as one native 64-bit integer. A harness can read that at
// any instant; asking the process would not do, since at idle priority it may not get to answer.
#include <fcntl.h>
#include <fmt/core.h>
#include <sys/mman.h>
#include <unistd.h>

#include <atomic>
#include <csignal>
#include <latch>
#include <stdexcept>
#include <thread>

#include "flags.h"

namespace workload {
namespace {

using Counter = std::atomic_ref<std::uint64_t>;

// Stays in registers, so it takes nothing from a neighbour but CPU time.
void do_arithmetic(const std::stop_token& stop, Counter done, std::latch& started) {
  constexpr int kStepsPerUnit = 50'000;
  started.count_down();
  volatile std::uint64_t result = 1;  // Volatile, or the optimiser would drop the loop.
  while (!stop.stop_requested()) {
    std::uint64_t state = result;
    for (int step = 0; step < kStepsPerUnit; ++step) state = (state ^ (state >> 29U)) * 0x9e3779b97f4a7c15U;
    result = state;
    done.fetch_add(1, std::memory_order_relaxed);
  }
}

// Dirties every cache line of a buffer larger than the caches, which no scheduler setting keeps from a neighbour.
void stream_memory(const std::stop_token& stop, Counter done, std::latch& started) {
  constexpr std::size_t kBufferBytes = std::size_t{64} << 20U;
  constexpr std::size_t kBytesPerUnit = std::size_t{1} << 20U;
  constexpr std::size_t kCacheLineBytes = 64;
  std::vector<unsigned char> storage(kBufferBytes);
  const std::span<volatile unsigned char> buffer(storage);
  started.count_down();
  for (std::size_t start = 0; !stop.stop_requested(); start = (start + kBytesPerUnit) % kBufferBytes) {
    for (std::size_t at = start; at < start + kBytesPerUnit; at += kCacheLineBytes) buffer[at] = buffer[at] ^ 1U;
    done.fetch_add(1, std::memory_order_relaxed);
  }
}

std::uint64_t& map_counter(const std::string& path) {
  const int file = ::open(path.c_str(), O_RDWR | O_CREAT | O_TRUNC | O_CLOEXEC, 0644);
  if (file < 0 || ::ftruncate(file, sizeof(std::uint64_t)) != 0) throw_errno("creating the counter file");
  void* const mapping = ::mmap(nullptr, sizeof(std::uint64_t), PROT_READ | PROT_WRITE, MAP_SHARED, file, 0);
  if (mapping == MAP_FAILED) throw_errno("mapping the counter file");
  ::close(file);
  return *static_cast<std::uint64_t*>(mapping);
}

void spin(Flags& flags) {
  const std::uint64_t thread_count = flags.number("--threads", 1, 4096).value_or(1);
  const std::string kind = flags.text("--kind").value_or("arithmetic");
  const auto counter_path = flags.text("--counter");
  flags.finish();
  if (kind != "arithmetic" && kind != "stream") throw std::invalid_argument(fmt::format("unknown kind {}", kind));

  // Blocked before the threads start, so that they inherit the mask and only sigwait sees these.
  sigset_t endings;
  sigemptyset(&endings);
  sigaddset(&endings, SIGTERM);
  sigaddset(&endings, SIGINT);
  pthread_sigmask(SIG_BLOCK, &endings, nullptr);

  std::uint64_t unshared = 0;
  const Counter done(counter_path ? map_counter(*counter_path) : unshared);
  std::latch started(static_cast<std::ptrdiff_t>(thread_count));
  std::vector<std::jthread> threads(thread_count);
  for (auto& thread : threads) {
    thread = std::jthread(kind == "stream" ? stream_memory : do_arithmetic, done, std::ref(started));
  }
  started.wait();
  announce("spinning");

  int ending = 0;
  sigwait(&endings, &ending);
  announce(fmt::format("did {}", done.load()));
}

}  // namespace
}  // namespace workload

int main(int argc, char** argv) {
  return workload::run_main({argv, static_cast<std::size_t>(argc)},
                            "sublet-spin [--threads N] [--kind arithmetic|stream] [--counter FILE]", workload::spin);
}
