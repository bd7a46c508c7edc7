// Targets for what a node's kernel and container runtime say.
#include "harness.h"
#include "kernel/cgroup/knobs.h"
#include "kernel/cgroup/kubepods.h"
#include "kernel/numa_nodes.h"
#include "kernel/statistics.h"
#include "nri/calls.h"
#include "nri/wire.h"
#include "prom/exposition.h"
#include "targets.h"

namespace sublet::fuzz {
namespace {

Result<std::vector<nri::Message>> decode(const std::vector<std::string_view>& pieces) {
  nri::Decoder decoder;
  std::vector<nri::Message> all;
  for (const std::string_view piece : pieces) {
    const auto messages = decoder.take(piece);
    RETURN_IF_FAILED(messages);
    all.insert(all.end(), messages->begin(), messages->end());
  }
  return all;
}

void check_nri_body(std::string_view body) {
  accepted(nri::read_registration_answer(body));
  const auto call = nri::read_call(body);
  if (!accepted(call)) return;
  const bool is_held = call->kind == nri::Call::Kind::start || call->kind == nri::Call::Kind::update;
  require(!is_held || (call->sandboxes.size() == 1 && call->containers.size() == 1), "a held call has one container");
  require(!nri::answer_to(*call).empty(), "each call has an answer");
}

}  // namespace

void fuzz_kernel_files(std::string_view input) {
  using namespace kernel;
  for (const CgroupVersion version : {CgroupVersion::v1, CgroupVersion::v2}) {
    accepted(parse_memory_stat(input, version));
    accepted(parse_numa_stat(input, version, 4_KiB));
  }
  accepted(parse_meminfo(input));
  accepted(parse_machine_stat(input, 100));
  std::ignore = parse_diskstats(input);
  std::ignore = parse_io_stat(input);
  std::ignore = parse_blkio_stat(input, input);
  accepted(parse_stall_time(input));
  accepted(prom::read_exposition(input, {.metric = "a"}, 0));
  std::ignore = unit_of(input);
  const std::vector<std::string_view> parts = parts_of(input, 2);
  if (const auto mounts = parse_mounts(parts[0]); accepted(mounts)) {
    const CgroupPaths paths = mounts->locate_process(parts[1], kAllHierarchies);
    for (const Hierarchy each : kAllHierarchies) {
      require(paths[each].empty() || paths[each].starts_with(mounts->mounts[each].point),
              "a cgroup is beneath its mount", paths[each]);
    }
  }
  if (const auto level = parse_raw_value(parts[0]))
    require(parse_raw_value(to_string(*level)) == level, "a level reads back");
  if (const auto knob = parse_knob(parts[1])) require(parse_knob(name_of(*knob)) == knob, "a knob reads back");
}

// The input is taken both as frames and as one message's body.
void fuzz_nri(std::string_view input) {
  check_nri_body(input);
  const nri::Message sent{nri::Channel::plugin, 1, true, std::string(input)};
  const std::string frames = nri::encode(sent);
  require(must(decode(pieces_of(frames))) == std::vector{sent}, "a message reads back");

  const auto whole = decode({input});
  const auto cut = decode(pieces_of(input));
  require(accepted(whole) == accepted(cut), "frames in pieces are judged as whole ones are");
  if (!whole) return;
  require(*whole == *cut, "frames in pieces give what whole ones do");
  for (const nri::Message& message : *whole) check_nri_body(message.body);
}

}  // namespace sublet::fuzz
