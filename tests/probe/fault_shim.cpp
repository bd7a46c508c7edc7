// Preloaded into an agent, for faults that no test may cause on a real machine. Each is in force while its file is in
// the folder that FAULTS names:
//
//   clock        the wall clock is ahead by the seconds in the file
//   read-only    writes to open databases fail, as after an ext4 error
//   unreadable   reads of databases fail
//   hung-sync    a sync never returns, as beside a job that has filled the disk's cache
//   slow-memory  a write to a memory limit blocks until a signal
//   hung-memory  the same, and no signal ends it

#include <fcntl.h>
#include <sys/syscall.h>
#include <sys/time.h>
#include <unistd.h>

#include <cerrno>
#include <climits>
#include <cstdio>
#include <cstdlib>
#include <ctime>
#include <string>
#include <tuple>

namespace {

// The number in the fault's file goes to `number`.
bool is_in_force(const char* fault, long* number = nullptr) {
  const int saved = errno;
  char text[PATH_MAX] = {};
  const char* folder = std::getenv("FAULTS");
  std::ignore = std::snprintf(text, sizeof text, "%s/%s", folder != nullptr ? folder : "/nonexistent", fault);
  const long file = ::syscall(SYS_openat, AT_FDCWD, text, O_RDONLY | O_CLOEXEC);
  if (file >= 0) {
    char digits[32] = {};
    ::syscall(SYS_read, file, digits, sizeof digits - 1);
    if (number != nullptr) *number = std::strtol(digits, nullptr, 10);
    ::syscall(SYS_close, file);
  }
  errno = saved;
  return file >= 0;
}

std::string path_of(int descriptor) {
  char link[64];
  char target[PATH_MAX];
  std::ignore = std::snprintf(link, sizeof link, "/proc/self/fd/%d", descriptor);
  const ssize_t size = ::readlink(link, target, sizeof target);
  return {target, size > 0 ? static_cast<std::size_t>(size) : 0};
}

// Leaves the reason in errno.
bool refuses(int descriptor) {
  const std::string path = path_of(descriptor);
  if (path.contains(".db") && is_in_force("read-only")) {
    errno = EROFS;
    return true;
  }
  if (!path.ends_with("/memory.max") && !path.ends_with("/memory.limit_in_bytes")) return false;
  while (is_in_force("hung-memory")) ::usleep(10'000);
  return is_in_force("slow-memory") && ::pause() != 0;
}

}  // namespace

// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name): the C library's names are reserved.
extern "C" {

int clock_gettime(clockid_t clock, timespec* now) noexcept {
  const auto status = static_cast<int>(::syscall(SYS_clock_gettime, clock, now));
  long ahead = 0;
  if ((clock == CLOCK_REALTIME || clock == CLOCK_REALTIME_COARSE) && is_in_force("clock", &ahead)) now->tv_sec += ahead;
  return status;
}

int gettimeofday(timeval* now, void*) noexcept {
  timespec exact{};
  clock_gettime(CLOCK_REALTIME, &exact);
  *now = {exact.tv_sec, exact.tv_nsec / 1000};
  return 0;
}

time_t time(time_t* copy) noexcept {
  timespec exact{};
  clock_gettime(CLOCK_REALTIME, &exact);
  if (copy != nullptr) *copy = exact.tv_sec;
  return exact.tv_sec;
}

ssize_t pread64(int descriptor, void* bytes, size_t size, off64_t at) {
  if (!is_in_force("unreadable") || !path_of(descriptor).contains(".db")) {
    return ::syscall(SYS_pread64, descriptor, bytes, size, at);
  }
  errno = EACCES;  // SQLite takes EIO for damage.
  return -1;
}

ssize_t write(int descriptor, const void* bytes, size_t size) {
  return refuses(descriptor) ? -1 : ::syscall(SYS_write, descriptor, bytes, size);
}

ssize_t pwrite64(int descriptor, const void* bytes, size_t size, off64_t at) {
  return refuses(descriptor) ? -1 : ::syscall(SYS_pwrite64, descriptor, bytes, size, at);
}

int fsync(int descriptor) {
  while (is_in_force("hung-sync")) ::usleep(10'000);
  return static_cast<int>(::syscall(SYS_fsync, descriptor));
}

int fdatasync(int descriptor) { return fsync(descriptor); }

ssize_t pwrite(int descriptor, const void* bytes, size_t size, off_t at) {
  return pwrite64(descriptor, bytes, size, at);
}
}
// NOLINTEND(readability-inconsistent-declaration-parameter-name)
