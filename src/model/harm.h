#pragma once

#include <map>
#include <optional>
#include <string>

#include "model/pod.h"

// What the limits that follow harm remember and report.
namespace sublet {

// Signs that batch may be harming services.
enum class Symptom { io_stall, cpu_wait, latency, interrupts, disk_latency, forks, refaults };

std::string_view to_string(Symptom symptom);

// With the pod's uid, or the disk's number. It is empty for a symptom of the whole node.
using SymptomKey = std::pair<Symptom, std::string>;

struct RecentMean {
  double level = 0;
  int samples = 0;

  // About the last `memory` samples count.
  void add(double value, int memory);
};

struct Baseline {
  RecentMean quiet;    // While batch is quiet.
  RecentMean overall;  // Whatever batch does. The quiet level is never above it.
  double swing = 0;    // How far it tends to move from one sample to the next.
  double last = 0;
};

using Baselines = std::map<SymptomKey, Baseline>;

// What a service was suffering.
struct Complaint {
  Symptom symptom = Symptom::cpu_wait;
  std::optional<PodName> service;
  std::string text;
};

enum class LimitStage {
  trial,    // It has yet to be seen whether it helps.
  steady,   // It has helped.
  raising,  // It is on its way up, for as long as no harm comes back.
};

std::string_view to_string(LimitStage stage);

// One limit on batch, in bytes a second or in millicores.
struct LimiterState {
  static constexpr int kSamplesBetweenRaises = 3;

  struct Watched {
    RecentMean at_floor;      // While batch was held lowest. So much is not batch's doing, or cannot be helped.
    double recent = 0;        // A slow mean, to which that level sinks.
    unsigned too_high = 0;    // A bit for each of the last few samples.
    double peak = 0;          // Of those.
    bool is_a_cause = false;  // Of the trial that is under way.
    double quick_mean = 0;    // Of the last few samples.
    // Known once a limit has helped it.
    std::optional<double> swing_at_floor;
  };

  struct Episode {
    double limit = 0;
    double floor = 0;
    double free_use = 0;  // What batch used with no limit.
    LimitStage stage = LimitStage::trial;
    Complaint complaint;
    Instant since;
    Instant changed_at;
    Instant bound_at;  // When batch last used much of the limit.
    int samples = 0;   // Since the change.
    int judged = 0;    // Those that have counted toward the trial.
    Duration lag{};    // Before a change shows in the figure that caused it.
    Duration wait{};   // From the change to the next raise.
    Duration backoff{};
    bool has_helped = false;
    bool harms_at_floor = false;
  };

  std::map<SymptomKey, Watched> symptoms;
  double peak_use = 0;
  double last_use = 0;
  unsigned was_busy = 0;  // A bit for each of the last few samples.
  Instant busy_at;
  std::optional<Episode> episode;
  std::optional<std::pair<Complaint, Instant>> in_vain;  // The last limit that did not help, and when it was lifted.
  Duration excuse{};                                     // For so long after that, such harm is not held against batch.

  // It has just seen harm, or is finding out whether its limit helps.
  [[nodiscard]] bool is_deciding() const;
  // The same, of this symptom, and it will know in a few samples.
  [[nodiscard]] bool is_deciding(Symptom symptom) const;
  [[nodiscard]] bool tries_a_raise() const {
    return episode && episode->stage == LimitStage::raising && episode->samples <= kSamplesBetweenRaises;
  }
  // An episode outlasts its limit, in case the harm comes back.
  [[nodiscard]] std::optional<double> limit() const {
    return episode && episode->limit < episode->free_use ? std::optional(episode->limit) : std::nullopt;
  }
};

// The page cache that counts as a service's use, beyond what its request covers.
struct CacheClaim {
  struct Episode {
    Instant since;
    Instant grew_at;
    Bytes cache_then;
    Bytes reread;                          // In all.
    Bytes refaults;                        // In a second, at the worst.
    std::optional<Bytes> refaults_at_job;  // When it last cost batch a job.
    int calm_samples = 0;
  };

  Bytes proven;   // It read this much again, and then its refaults ended.
  Bytes owed;     // The same, with what it is reading back now, and room for more.
  Bytes doubted;  // Of the cache that looks hot, what batch has been free to take.
  std::optional<Episode> episode;
  Instant doubted_at;
  Instant excused_until;  // Room did not help it, so it gets no more until then.
  Duration excuse{};
};

struct WorkingSetState {
  Instant sampled_at;
  std::map<std::string, CacheClaim> claims;  // By pod uid.
};

// A limit that follows harm, as it stands.
struct HarmLimit {
  enum class Resource { cpu, disk_reads, disk_writes, page_cache };

  Resource resource = Resource::cpu;
  std::string device;
  std::int64_t amount = 0;  // Millicores, bytes a second, or the bytes that are kept for the service.
  LimitStage stage = LimitStage::steady;
  Duration lasted{};
  Complaint complaint;
};

std::string_view to_string(HarmLimit::Resource resource);

// "batch is held to 400Mi a second", and so on.
std::string describe(const HarmLimit& limit);

}  // namespace sublet
