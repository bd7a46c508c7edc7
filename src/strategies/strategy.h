#pragma once

#include "strategies/model_record.h"
#include "strategies/table.h"
#include "syntax/schema/kinds.h"

// A strategy is a struct, whose members are its settings. It has:
//   Plan propose(const Round&) const                  and a `State&` too, if it has a State to remember
//   static void describe(const Schema<ITSELF>& spec)  with an operator==, if it has settings
// Its file ends with `template StrategyHooks hooks_of<ITSELF>();`, and table.cpp has its row.
namespace sublet::strategies {

template <class Definition>
void describe_settings(const Schema<Policy>& spec) {
  if constexpr (requires { Definition::describe; }) {
    static_assert(requires { &Definition::operator==; }, "settings need an operator==");
    Definition::describe(spec.part([](Policy& policy) -> Definition& { return policy.settings.of<Definition>(); }));
  }
}

template <class Definition>
StrategyHooks hooks_of() {
  if constexpr (requires { typename Definition::State; }) {
    using State = Definition::State;
    return {[](const Round& round) {
              return round.policy.settings.of<Definition>().propose(round, round.shared.own.of<State>());
            },
            describe_settings<Definition>, [](const Parts& own) { return to_record(own.of<State>()); },
            [](const Tree& tree, Parts& own) { from_record(tree, own.of<State>()); }};
  } else {
    return {[](const Round& round) { return round.policy.settings.of<Definition>().propose(round); },
            describe_settings<Definition>};
  }
}

}  // namespace sublet::strategies
