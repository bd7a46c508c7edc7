#pragma once

#include "agent/loop.h"

namespace sublet::agent {

// What `sublet status` prints.
Tree status_of(Loop& loop);

// Adds what is reserved, used, lendable and lent.
void add_accounts(Tree& status, const Snapshot& snapshot, const Lendable& lendable);

Tree resources_document(const Resources& resources);

}  // namespace sublet::agent
