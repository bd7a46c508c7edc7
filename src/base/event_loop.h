#pragma once

#include <functional>
#include <memory>
#include <mutex>
#include <optional>
#include <vector>

#include "base/fd.h"
#include "base/time.h"

struct event;
struct event_base;

namespace sublet {

using Callback = std::function<void()>;

class EventLoop;

// Calls back on the loop for as long as it lives. The callback may destroy it.
class Subscription {
 public:
  static std::unique_ptr<Subscription> readable(EventLoop& loop, int descriptor, Callback callback);
  static std::unique_ptr<Subscription> writable(EventLoop& loop, int descriptor, Callback callback);
  static std::unique_ptr<Subscription> signal(EventLoop& loop, int number, Callback callback);

  Subscription(const Subscription&) = delete;
  Subscription& operator=(const Subscription&) = delete;
  ~Subscription();

 private:
  friend class Timer;
  Subscription(EventLoop& loop, int source, short kinds, Callback callback);

  Callback callback_;
  event* event_;
};

// Fires once for each time that it is set.
class Timer {
 public:
  Timer(EventLoop& loop, Callback callback);

  // Sets the timer, unless it is already due sooner.
  void fire_within(Duration delay);

 private:
  Subscription subscription_;
  std::optional<Instant> due_;
};

class EventLoop {
 public:
  EventLoop();
  EventLoop(const EventLoop&) = delete;
  EventLoop& operator=(const EventLoop&) = delete;
  ~EventLoop();

  void run();
  void stop();

  // Runs `callback` on the loop. This alone may be called from other threads.
  void post(Callback callback);

 private:
  friend class Subscription;
  friend class HttpServer;
  void run_posted();

  event_base* base_;
  Fd wake_;
  std::unique_ptr<Subscription> woken_;
  std::mutex mutex_;
  std::vector<Callback> posted_;
};

}  // namespace sublet
