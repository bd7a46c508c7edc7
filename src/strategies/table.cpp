#include "strategies/table.h"

namespace sublet::strategies {

// A row also declares its struct. Of two equal values for a knob, the earlier row's reason is given.
constexpr Strategy kStrategies[] = {
    {"memory.poolLimit", Stage::bound, hooks_of<struct PoolLimit>},
    {"numa", Stage::place, hooks_of<struct NumaPlacement>},
    {"lending", Stage::lend, hooks_of<struct Lending>},
    {"cpu.priority", Stage::protect, hooks_of<struct LowPriority>},
    {"limits", Stage::protect, hooks_of<struct BatchLimits>},
    {"cpu.suppress", Stage::protect, hooks_of<struct Suppression>},
    {"cpu.cap", Stage::protect, hooks_of<struct CpuCap>},
    {"cpu.exitPriority", Stage::protect, hooks_of<struct ExitPriority>},
    {"memory.bounds", Stage::protect, hooks_of<struct MemoryBounds>},
    {"memory.cacheReclaim", Stage::protect, hooks_of<struct CacheReclaim>},
    {"memory.leftBehind", Stage::protect, hooks_of<struct LeftBehind>},
    {"memory.hold", Stage::protect, hooks_of<struct MemoryHold>},
    {"memory.batchSwap", Stage::protect, hooks_of<struct BatchSwap>},
    {"io.batch", Stage::protect, hooks_of<struct BlockIo>},
    {"io.cap", Stage::protect, hooks_of<struct DiskCap>},
    {"processes", Stage::protect, hooks_of<struct ProcessLimit>},
    {"cpu.burst", Stage::tune, hooks_of<struct CpuBurst>},
    {"memory.qos", Stage::tune, hooks_of<struct MemoryQos>},
    {"memory.cacheProtection", Stage::tune, hooks_of<struct CacheProtection>},
    {"annotations", Stage::tune, hooks_of<struct AnnotationFaults>},
    {"system", Stage::tune, hooks_of<struct SystemSettings>},
    {"eviction", Stage::evict, hooks_of<struct EvictionManager>},
    {"offer", Stage::offer, hooks_of<struct Offering>},
    {"queue", Stage::offer, hooks_of<struct JobQueue>},
};

std::span<const Strategy> all_strategies() { return kStrategies; }

}  // namespace sublet::strategies
