#pragma once

#include <optional>
#include <string>

#include "kernel/cgroup/cgroup_dir.h"
#include "model/plan.h"
#include "model/snapshot.h"

namespace sublet::kernel {

// What a knob holds, in the kernel's own unit.
struct RawValue {
  enum class Kind { idle, number, cpus, unlimited };

  Kind kind = Kind::unlimited;
  std::int64_t number = 0;
  CpuSet cpus;

  static RawValue idle() { return {Kind::idle}; }
  static RawValue of(std::int64_t amount) { return {Kind::number, amount}; }
  static RawValue of(CpuSet set) { return {Kind::cpus, 0, std::move(set)}; }
  static RawValue unlimited() { return {}; }
  friend auto operator<=>(const RawValue&, const RawValue&) = default;
};

// The stronger of two, or the CPUs that are in both. Where there are none, `owners`.
RawValue strongest(Knob knob, const RawValue& owners, const RawValue& wanted);

// "idle", "max", the number, or "cpus:0-3".
std::string to_string(const RawValue& raw);
std::optional<RawValue> parse_raw_value(std::string_view text);

// What it takes to put a value in the kernel's unit.
struct Scale {
  CgroupVersion version = CgroupVersion::v2;
  std::int64_t period_us = 100'000;
  std::int64_t page_size = 4096;
};

Scale scale_of(const CgroupDir& dir, Knob knob);

// Held within the kernel's range and rounded as the kernel would, so that it reads back the same.
RawValue to_raw_value(const Value& value, const Scale& units);

// A raised quota is an odd number of microseconds, which no runtime writes. So a resize to the very amount that a quota
// was raised to is still seen as its owner's word.
bool is_raised(Knob knob, const RawValue& raw);

// What a new cgroup holds.
RawValue default_raw_value(Knob knob, CgroupVersion version);

struct FileWrite {
  const char* file;
  std::string text;
};

const char* file_of(Knob knob, CgroupVersion version);
FileWrite file_write(Knob knob, const RawValue& raw, CgroupVersion version);

// A knob whose controller is off for this group reads as its default.
Result<RawValue> read_knob(const CgroupDir& dir, Knob knob);
Result<> write_knob(const CgroupDir& dir, Knob knob, const RawValue& raw);

// Sort by this to have an order that the kernel accepts. Loosening comes first and goes down the tree, and
// tightening goes up it: on v1 a quota may not exceed its parent's, nor the memory limit the one with swap.
using WriteOrder = std::tuple<bool, std::ptrdiff_t, int>;
WriteOrder write_order(std::string_view path, Knob knob, const RawValue& from, const RawValue& to);

KernelFeatures mainline_features(CgroupVersion version);
// Neither folder may be a root cgroup, which lacks most files.
KernelFeatures probe_features(const CgroupDir& cpu, const CgroupDir& memory);

}  // namespace sublet::kernel
