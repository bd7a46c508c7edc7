#include "policy/round_record.h"

#include "policy/policy_reader.h"
#include "strategies/strategy.h"
#include "syntax/parser.h"

// The keys here are part of a snapshot's format.
namespace sublet {

static Tree to_record(const CpuSet& cpus) { return to_string(cpus); }
static void from_record(const Tree& tree, CpuSet& cpus) { cpus = parse_cpu_set(tree.text).value_or(CpuSet{}); }

SUBLET_RECORD(Resources, cpu, memory)
SUBLET_RECORD(Demand, requests, limits)
SUBLET_RECORD(DiskUse, device, flows)
SUBLET_RECORD(Usage, cpu, cpuTime, memory, sharedMemory, estimatedKernelMemory, cache, cpuWait, throttled, memoryStall,
              ioStall, refaults, hotCache, dirtyCache, memoryMin, workingCache, trustedCache, disks, lacksIoController,
              swapped)
SUBLET_RECORD(Container, name, lent, own, usage, isPending)
SUBLET_RECORD(Overrides, batchPriority, longestGrace, isProtected, isExempt, keepsRequests)
SUBLET_RECORD(PodHints, classLabel, qosLabel, qosAnnotation, priorityLabel, optsIn, evictors, evictionPriority,
              subPriority, toleratedOveruse)
SUBLET_RECORD(BurstSettings, mode, amount, ceiling, budget)
SUBLET_RECORD(MemorySettings, enabled, min, low, high, reclaimAt, reclaimStep, oomGroup)
SUBLET_RECORD(Advice, source, burst, memory)
SUBLET_RECORD(Annotated, advice, faults, notes)
SUBLET_RECORD(Latency, target, window, value, problem)
SUBLET_RECORD(Pod, name, uid, podClass, priority, reserved, limits, lent, containers, gracePeriod, inBatchGroup,
              inServiceGroup, memoryScope, ending, usage, qosClass, deleting, deletionGrace, resizing, hasCpuLimit,
              eviction, overrides, hints, reclaimed, owner, isStatic, allRequestMemory, own, sharesMemoryLimit, labels_,
              annotated, claim, advice, address_, latency, isPending, isBeingMade, notRunning, reportsWeight,
              exclusiveCpu, overShare)
SUBLET_RECORD(MemoryBound, scope, capacity, reserved, used, cache, growthPerSecond, free, requestedCache, workingCache,
              hotCache, kubeletThreshold, swapped)
SUBLET_RECORD(KernelFeatures, cpuIdle, memoryHigh, swapLimit, freeQuotas, freeCpusets, nestedIo, processLimit,
              countsSecondReads, cpuBurst, memoryReclaim, memcgReaper, idleHasLeastWeight)
SUBLET_RECORD(Pool, memoryLimit, sharesCpuWithServices)
SUBLET_RECORD(Cpu, id, core, numaNode)
SUBLET_RECORD(CpuLayout, cpus, exclusive)
SUBLET_RECORD(ByNameSet<Resources>, byNameSet)
SUBLET_RECORD(Kubelet, offered, unprotectedParent, reservedMemory, koordinatorRuns, katalystRuns, reportsWeights)
SUBLET_RECORD(Disk, device, names, isPhysical, scheduler, weighing, isCounted, flows, latency)
SUBLET_RECORD(Node, name, cpuCapacity, cpuReserved, cpuUsed, interrupts, forks, mostTasks, memory, bestEffortUse,
              bestEffortLimit, leftBehind, isExempt, pool, kernel, kubelet, reported, memoryWatermark, withheldCpus,
              cpuLayout, disks, numa)
SUBLET_RECORD(Skip, target, knob, reason, kind)
SUBLET_RECORD(QueuedJob, uid, memory, isStarting, waited)
SUBLET_RECORD(Snapshot, now, cpuSampledAt, node, pods, period, steady, current, isListed, canJournal, problems, queue)
SUBLET_RECORD(numa::Node, id, cpus, totals, distances)
SUBLET_RECORD(numa::Machine, nodes, capacity)
SUBLET_RECORD(numa::Claim::Part, container, role, sizes, cpu, isOver)
SUBLET_RECORD(numa::Claim, uid, pod, parts, created, hasStarted, isWhole)
SUBLET_RECORD(numa::Share, container, nodes, sizes)
SUBLET_RECORD(numa::Refusal, kind, reason, wanted)
SUBLET_RECORD(numa::Placement, pod, shares, isSettled, isExact, refusal, isBound)
SUBLET_RECORD(numa::Checkpoint, pins, reserved, placements)
SUBLET_RECORD(numa::Layout, machine, usableCpus, available, batchUse, placedUse, kubelet, hookProblem, fault)
SUBLET_RECORD(numa::Settings, binding, topology, hasPodScope, prefersClosest, reserved)
SUBLET_RECORD(numa::State::Backoff, uid, at, count)
SUBLET_RECORD(numa::State, placements, settings, givenUp, barred)
SUBLET_RECORD(MovingMean, sums, seconds, newest)
SUBLET_RECORD(UseBaseline, measuredFor, settled, typical, highest, recent)
SUBLET_RECORD(KnownService, uid, scope, cpu, memory)
SUBLET_RECORD(UseHistory::Peak, at, use)
SUBLET_RECORD(UseHistory, seenAt, level, peaks, swing, learntFor, minuteMean, minuteSoFar, highestSystem, recentSystem)
SUBLET_RECORD(LendingState, seenAt, average, services, cpu, memory)
SUBLET_RECORD(CacheClaim::Episode, since, grewAt, cacheThen, reread, refaults, refaultsAtJob, calmSamples)
SUBLET_RECORD(CacheClaim, proven, owed, doubted, episode, doubtedAt, excusedUntil, excuse)
SUBLET_RECORD(WorkingSetState, sampledAt, claims)
SUBLET_RECORD(MemoryQosPolicy, enabled, byKoordinatorQos, minCeiling, bestEffortHigh, classes)
SUBLET_RECORD(rollout::Trial, id, by, share, hold)
SUBLET_RECORD(PodTrial, source, trial, burst, memoryQos)
SUBLET_RECORD(StrategyState, guard, lending, numa, workingSets, own, lastBorrowers, guarded, hadPolicy, hadForeignAgent)
SUBLET_RECORD(RoundInput, measured, policy, state)

// What its rules for pods and its canaries say is in the pods already.
static Tree to_record(const Policy& policy) {
  const auto parsed = [](const std::string& spec) { return parse_document(spec, "").value_or(Tree()); };
  return Tree::map({{"name", policy.name},
                    {"specs", list_of(policy.specs, parsed)},
                    {"origins", to_record(policy.origins)},
                    {"podTrials", to_record(policy.pod_trials)}});
}

static void from_record(const Tree& tree, Policy& policy) {
  policy = {.name = tree["name"].text};
  Faults none;
  for (const Tree& spec : tree["specs"].children) overlay(policy, Field(spec, "", none));
  from_record(tree["origins"], policy.origins);
  from_record(tree["podTrials"], policy.pod_trials);
}

static Tree to_record(const Parts& states) {
  Tree tree = Tree::map();
  for (const strategies::Strategy& strategy : strategies::all_strategies()) {
    if (const auto record = strategy.hooks().record_state) tree.add(strategy.name, record(states));
  }
  return tree;
}

static void from_record(const Tree& tree, Parts& states) {
  for (const strategies::Strategy& strategy : strategies::all_strategies()) {
    if (const auto read = strategy.hooks().read_state) read(tree[strategy.name], states);
  }
}

Tree round_document(const RoundInput& input) { return to_record(input); }

RoundInput read_round(const Tree& document) {
  auto input = from_record<RoundInput>(document);
  input.state.guard = guard_from(input.state.guard);
  return input;
}

}  // namespace sublet
