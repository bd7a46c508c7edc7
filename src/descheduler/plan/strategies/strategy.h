#pragma once

#include "descheduler/plan/arguments.h"
#include "descheduler/plan/strategy_context.h"

// A strategy is a struct, whose members are its arguments. It has:
//   void read(Arguments&)              which faults what is wrong with them
//   void run(StrategyContext&) const   which is called in each cycle
// Its file ends with `template void read_strategy<ITSELF>(Arguments);`, and table.h has its row.
namespace sublet::descheduler {

template <class Definition>
void read_strategy(Arguments arguments) {
  Definition definition;
  definition.read(arguments);
  allow_arguments(arguments.field, std::move(arguments.keys));
  arguments.strategy.run = [definition](StrategyContext& context) { definition.run(context); };
}

}  // namespace sublet::descheduler
