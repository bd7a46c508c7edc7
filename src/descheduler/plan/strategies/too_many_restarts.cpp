#include <algorithm>

#include "descheduler/plan/strategies/pod_states.h"

namespace sublet::descheduler {

struct TooManyRestarts {
  std::int64_t threshold = 1;
  Names states;
  Containers waiting{.ended = false};

  void read(Arguments& arguments) {
    arguments.read_scope();
    set_if_given(threshold,
                 arguments["podRestartThreshold"].required("podRestartThreshold: 100").integer(1, INT32_MAX));
    states = read_choices(arguments["states"], {"Running", "CrashLoopBackOff"});
    waiting.init = read_flag(arguments["includingInitContainers"]);
  }

  void run(StrategyContext& context) const {
    const auto restarts = [&](const PodState* state) {
      return state->pod->restarts + (waiting.init ? state->pod->init_restarts : 0);
    };
    std::vector<PodState*> pods = context.candidates_if([&](const PodState& state) {
      if (restarts(&state) < threshold)
        return context.spare(state, "its {} restarts are under podRestartThreshold", restarts(&state));
      return states.empty() || lists(states, state.pod->status->phase) ||
             waiting.reason(*state.pod, states) != nullptr || context.spare(state, "it is in none of the states");
    });
    std::ranges::stable_sort(pods, std::greater(), restarts);
    for (PodState* pod : pods) {
      context.evict(*pod, [&] {
        return fmt::format("it has restarted {} times; the threshold is {}", restarts(pod), threshold);
      });
    }
  }
};

template void read_strategy<TooManyRestarts>(Arguments);

}  // namespace sublet::descheduler
