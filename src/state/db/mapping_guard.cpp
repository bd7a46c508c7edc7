#include "state/db/mapping_guard.h"

#include <sys/mman.h>
#include <unistd.h>

#include <csignal>
#include <cstdint>
#include <mutex>
#include <tuple>

namespace sublet::agent {
namespace {

thread_local volatile std::sig_atomic_t is_guarded = 0;
thread_local volatile std::sig_atomic_t was_caught = 0;
struct sigaction unguarded_action;
std::uintptr_t page_bytes = 0;

void on_bus_error(int number, siginfo_t* cause, void*) {
  if (is_guarded != 0 && cause->si_code == BUS_ADRERR) {
    char* page = static_cast<char*>(cause->si_addr) - reinterpret_cast<std::uintptr_t>(cause->si_addr) % page_bytes;
    was_caught = 1;
    if (::mmap(page, page_bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_FIXED, -1, 0) == page)
      return;
  }
  ::sigaction(number, &unguarded_action, nullptr);
  std::ignore = std::raise(number);
}

void catch_bus_errors() {
  page_bytes = static_cast<std::uintptr_t>(::sysconf(_SC_PAGESIZE));
  struct sigaction action{};
  action.sa_sigaction = on_bus_error;
  action.sa_flags = SA_SIGINFO;
  ::sigaction(SIGBUS, &action, &unguarded_action);
}

}  // namespace

MappingGuard::MappingGuard() {
  static std::once_flag installed;
  std::call_once(installed, catch_bus_errors);
  was_caught = 0;
  is_guarded = 1;
}

MappingGuard::~MappingGuard() { is_guarded = 0; }

bool MappingGuard::has_caught() const { return was_caught != 0; }

}  // namespace sublet::agent
