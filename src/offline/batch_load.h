#pragma once

#include <vector>

#include "model/plan.h"
#include "model/trace.h"

namespace sublet::offline {

enum class BatchSource {
  fill,      // Jobs of one size take all that is offered, and use all that they request.
  recorded,  // What the trace's batch requested and used, in equal parts of about that size.
  none,
};

// The batch pods of a replay.
class BatchLoad {
 public:
  static constexpr std::int64_t kJobsInANode = 20;

  BatchLoad(BatchSource source, Duration job_length) : source_(source), job_length_(job_length) {}

  // Those that run at this step, sorted by name.
  std::vector<Pod> pods(const Trace& trace, const Trace::Step& step, Instant now);
  // Ends the victims, and starts what the scheduler would place.
  void follow(const Plan& plan, const Trace::Step& step, Instant now);

  [[nodiscard]] std::int64_t finished() const { return finished_; }

 private:
  struct Job {
    std::string name;
    Instant starts_at;
    Resources requests;
  };

  Job new_job(Instant starts_at, Resources requests = {});
  std::vector<Pod> recorded_pods(const Trace& trace, const Trace::Step& step, Instant now);

  BatchSource source_;
  Duration job_length_;
  std::vector<Job> jobs_;
  std::int64_t made_ = 0;
  std::int64_t finished_ = 0;
};

}  // namespace sublet::offline
