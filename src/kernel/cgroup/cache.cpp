#include "kernel/cgroup/cache.h"

#include "kernel/counters.h"
#include "kernel/deadline.h"

namespace sublet::kernel {

const char* reclaim_file(CgroupVersion version) {
  return version == CgroupVersion::v1 ? "memory.force_empty" : "memory.reclaim";
}

// memory.force_empty takes no amount, so it is interrupted often to see whether enough has gone.
Result<Bytes> drop_cache(const CgroupDir& dir, Bytes amount) {
  const bool v1 = dir.version() == CgroupVersion::v1;
  if (!v1 && !dir.has(reclaim_file(dir.version()))) return fail("memory.reclaim needs Linux 5.19");
  const Instant give_up = Clock::now() + 1s;
  Bytes dropped;
  auto before = read_memory_use(dir);
  RETURN_IF_FAILED(before);
  while (dropped < amount && Clock::now() < give_up) {
    Result<> written;
    {
      const Deadline deadline(v1 ? 10ms : 250ms);
      written = dir.write(reclaim_file(dir.version()), v1 ? "0" : std::to_string((amount - dropped).count));
    }
    const bool interrupted = !written && written.error().code == EINTR;
    if (!written && !interrupted && written.error().code != EAGAIN) return std::unexpected(written.error());
    const auto after = read_memory_use(dir);
    RETURN_IF_FAILED(after);
    dropped += at_least_zero(before->cache - after->cache);
    if (!interrupted || after->cache == Bytes{}) break;
    before = after;
  }
  return dropped;
}

}  // namespace sublet::kernel
