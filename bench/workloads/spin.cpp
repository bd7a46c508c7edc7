// Batch work: keeps threads busy until SIGTERM or SIGINT. Prints `spinning` once they are, and `did UNITS` at the end.
//
// `--counter FILE` keeps the running total of units in FILE, as one native 64-bit integer. A harness can read that at
// any instant; asking the process would not do, since at idle priority it may not get to answer.
#include <fcntl.h>
#include <fmt/core.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <atomic>
#include <csignal>
#include <functional>
#include <latch>
#include <memory>
#include <random>
#include <stdexcept>
#include <thread>

#include "flags.h"

namespace workload {
namespace {

using Counter = std::atomic_ref<std::uint64_t>;
// What a thread does. One that fails throws, which ends the whole program.
using Work = std::function<void(const std::stop_token&, Counter, std::latch&)>;

constexpr off_t kBlockBytes = off_t{1} << 20U;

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

// Does nothing but keep a CPU from going idle.
void stay_awake(const std::stop_token& stop, Counter, std::latch& started) {
  started.count_down();
  while (!stop.stop_requested()) {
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

// Lives in the kernel, as a build or a shell script does. Not posix_spawn, which would copy no page tables.
void start_processes(const std::stop_token& stop, Counter done, std::latch& started) {
  started.count_down();
  while (!stop.stop_requested()) {
    const pid_t child = ::fork();
    if (child < 0) throw_errno("forking");
    if (child == 0) {
      ::execl("/bin/true", "true", nullptr);
      ::_exit(127);
    }
    int status = 0;
    if (::waitpid(child, &status, 0) < 0) throw_errno("waiting for a child");
    if (WIFEXITED(status) && WEXITSTATUS(status) != 0) throw std::runtime_error("could not run /bin/true");
    done.fetch_add(1, std::memory_order_relaxed);
  }
}

struct File {
  int descriptor;
  off_t blocks;
};

File open_file(const std::string& path, int flags) {
  const int file = ::open(path.c_str(), flags | O_CLOEXEC);
  if (file < 0) throw_errno("opening --file");
  const off_t blocks = ::lseek(file, 0, SEEK_END) / kBlockBytes;
  if (blocks < 1) throw std::invalid_argument("--file must hold at least 1 MiB");
  return {file, blocks};
}

// Each thread goes round its own part of the file, a block for each unit.
Work go_round(const std::string& path, off_t parts, int flags,
              void (*step)(int file, std::span<char> buffer, off_t block)) {
  return [=, taken = std::make_shared<std::atomic<off_t>>()](const std::stop_token& stop, Counter done,
                                                             std::latch& started) {
    const File file = open_file(path, flags);  // The kernel follows a sequence by descriptor.
    std::minstd_rand random(std::random_device{}());
    std::vector<char> buffer(kBlockBytes);
    std::ranges::generate(buffer, [&] { return static_cast<char>(random()); });
    const off_t length = std::max<off_t>(file.blocks / parts, 1);
    const off_t first = taken->fetch_add(1) * length % file.blocks;
    started.count_down();
    for (off_t block = 0; !stop.stop_requested(); block = (block + 1) % length) {
      step(file.descriptor, buffer, first + block);
      done.fetch_add(1, std::memory_order_relaxed);
    }
  };
}

// Through the page cache, as `grep` or a backup does.
void read_block(int file, std::span<char> buffer, off_t block) {
  if (::pread(file, buffer.data(), buffer.size(), block * kBlockBytes) < 0) throw_errno("reading");
}

// It syncs, since cgroup v1 takes background writeback for nobody's.
void write_block(int file, std::span<char> buffer, off_t block) {
  constexpr off_t kBlocksPerSync = 64;
  if (::pwrite(file, buffer.data(), buffer.size(), block * kBlockBytes) < 0) throw_errno("writing");
  if ((block + 1) % kBlocksPerSync == 0 && ::fdatasync(file) != 0) throw_errno("syncing");
}

Work work_of_kind(const std::string& kind, const std::optional<std::string>& file, off_t threads) {
  if (file.has_value() != (kind == "scan" || kind == "write")) {
    throw std::invalid_argument("--file goes with --kind scan or write");
  }
  if (kind == "arithmetic") return do_arithmetic;
  if (kind == "awake") return stay_awake;
  if (kind == "stream") return stream_memory;
  if (kind == "fork") return start_processes;
  if (kind == "scan") return go_round(*file, threads, O_RDONLY, read_block);
  if (kind == "write") return go_round(*file, threads, O_WRONLY, write_block);
  throw std::invalid_argument(fmt::format("unknown kind {}", kind));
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
  const auto file = flags.text("--file");
  flags.finish();
  const Work work = work_of_kind(kind, file, static_cast<off_t>(thread_count));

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
  for (auto& thread : threads) thread = std::jthread(work, done, std::ref(started));
  started.wait();
  announce("spinning");

  int ending = 0;
  sigwait(&endings, &ending);
  announce(fmt::format("did {}", done.load()));
}

}  // namespace
}  // namespace workload

int main(int argc, char** argv) {
  return workload::run_main(
      {argv, static_cast<std::size_t>(argc)},
      "sublet-spin [--threads N] [--kind arithmetic|awake|stream|fork|scan|write] [--file FILE] [--counter FILE]",
      workload::spin);
}
