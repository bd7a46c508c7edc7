#pragma once

#include <memory>
#include <utility>

namespace sublet::kube {

// A member that silences its owner's callbacks once the owner has gone.
class CallbackGuard {
 public:
  CallbackGuard() = default;
  CallbackGuard(const CallbackGuard&) = delete;
  CallbackGuard& operator=(const CallbackGuard&) = delete;

  [[nodiscard]] std::weak_ptr<void> observe() const { return alive_; }

  template <class Function>
  auto wrap(Function function) const {
    return [alive = observe(), function = std::move(function)](auto&&... arguments) {
      if (!alive.expired()) function(std::forward<decltype(arguments)>(arguments)...);
    };
  }

 private:
  std::shared_ptr<void> alive_ = std::make_shared<char>();
};

}  // namespace sublet::kube
