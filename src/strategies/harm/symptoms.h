#pragma once

#include "model/harm.h"
#include "model/snapshot.h"

// The signs of harm in one sample.
namespace sublet::strategies {

struct Reading {
  SymptomKey key;
  double value = 0;  // A share of the time, a multiple of a target, or seconds.
  const Pod* pod = nullptr;
  const Disk* disk = nullptr;

  // How long a change takes to show in it.
  [[nodiscard]] Duration lag() const;
};

// Both give nothing on a node with no service. Without a disk, they are those of every disk.
std::vector<Reading> disk_symptoms(const Snapshot& snapshot, const Disk* disk = nullptr);
std::vector<Reading> cpu_symptoms(const Snapshot& snapshot);

// Any value above 1 is harm, unless the service is no better off without batch.
bool has_target(Symptom symptom);

// The value above which it is harm, given what it is when batch is not to blame. The more `readings` there are, the
// further one of them will swing by chance.
double threshold(Symptom symptom, double blameless, double swing, std::size_t readings);

Complaint complaint_of(const Reading& reading, const Node& node);

// To be called with each sample, once it has been judged.
void learn(Baselines& baselines, const std::vector<Reading>& readings, bool batch_is_quiet);

}  // namespace sublet::strategies
