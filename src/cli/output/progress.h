#pragma once

#include <future>
#include <string>

namespace sublet::cli {

// While it lives, and once a second has passed, keeps a line on a terminal's stderr that says what is being done.
// Nothing else may be printed meanwhile.
class Progress {
 public:
  explicit Progress(std::string doing);

 private:
  std::future<void> ticker_;
  std::promise<void> done_;  // It goes first, which ends the ticker.
};

template <class Work>
auto with_progress(std::string doing, Work work) {
  const Progress progress(std::move(doing));
  return work();
}

}  // namespace sublet::cli
