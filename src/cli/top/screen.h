#pragma once

#include <memory>

#include "base/error.h"
#include "base/time.h"
#include "cli/top/frame.h"

struct screen;

namespace sublet::cli {

enum class Key { none, quit, up, down, page_up, page_down, enter, back, next_pane, next_order, resized };

// The whole terminal, which is given back as it was found.
class Screen {
 public:
  static Result<std::unique_ptr<Screen>> open();
  explicit Screen(screen* terminal) : terminal_(terminal) {}
  Screen(const Screen&) = delete;
  Screen& operator=(const Screen&) = delete;
  ~Screen();

  // Leaves the last line for `footer`.
  static void measure(ViewState& view);
  static void show(const Frame& frame, const Line& footer);
  static Key await_key(Duration patience);

 private:
  screen* terminal_;
};

// By the user's locale.
bool can_show_unicode();

}  // namespace sublet::cli
