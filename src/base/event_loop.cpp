#include "base/event_loop.h"

#include <event2/event.h>
#include <sys/eventfd.h>

#include <algorithm>
#include <new>

namespace sublet {
namespace {

event_base* new_base() {
  event_config* config = event_config_new();
  event_config_set_flag(config, EVENT_BASE_FLAG_PRECISE_TIMER | EVENT_BASE_FLAG_NO_CACHE_TIME);
  event_base* base = event_base_new_with_config(config);
  event_config_free(config);
  if (base == nullptr) throw std::bad_alloc();
  return base;
}

void dispatch(evutil_socket_t, short, void* callback) {
  const Callback copy = *static_cast<Callback*>(callback);  // The call may destroy the original.
  copy();
}

}  // namespace

Subscription::Subscription(EventLoop& loop, int source, short kinds, Callback callback)
    : callback_(std::move(callback)), event_(event_new(loop.base_, source, kinds, dispatch, &callback_)) {
  if (event_ == nullptr) throw std::bad_alloc();
  if (kinds != 0) event_add(event_, nullptr);
}

Subscription::~Subscription() { event_free(event_); }

std::unique_ptr<Subscription> Subscription::readable(EventLoop& loop, int descriptor, Callback callback) {
  return std::unique_ptr<Subscription>(new Subscription(loop, descriptor, EV_READ | EV_PERSIST, std::move(callback)));
}

std::unique_ptr<Subscription> Subscription::writable(EventLoop& loop, int descriptor, Callback callback) {
  return std::unique_ptr<Subscription>(new Subscription(loop, descriptor, EV_WRITE | EV_PERSIST, std::move(callback)));
}

std::unique_ptr<Subscription> Subscription::signal(EventLoop& loop, int number, Callback callback) {
  return std::unique_ptr<Subscription>(new Subscription(loop, number, EV_SIGNAL | EV_PERSIST, std::move(callback)));
}

Timer::Timer(EventLoop& loop, Callback callback)
    : subscription_(loop, -1, 0, [this, callback = std::move(callback)] {
        due_.reset();
        callback();
      }) {}

void Timer::fire_within(Duration delay) {
  delay = std::max(delay, Duration{});
  const Instant due = Clock::now() + delay;
  if (due_ && *due_ <= due) return;
  due_ = due;
  const timeval timeout{.tv_sec = delay / 1s, .tv_usec = delay % 1s / 1us};
  event_add(subscription_.event_, &timeout);
}

EventLoop::EventLoop() : base_(new_base()), wake_(::eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK)) {
  woken_ = Subscription::readable(*this, wake_.get(), [this] { run_posted(); });
}

EventLoop::~EventLoop() {
  posted_.clear();  // They may own subscriptions.
  woken_.reset();
  // After a write over TLS, libevent keeps the connection until it has run a callback of its own.
  event_base_loop(base_, EVLOOP_NONBLOCK);
  event_base_free(base_);
}

void EventLoop::run() { event_base_dispatch(base_); }

void EventLoop::stop() { event_base_loopbreak(base_); }

void EventLoop::post(Callback callback) {
  const std::lock_guard lock(mutex_);
  posted_.push_back(std::move(callback));
  ::eventfd_write(wake_.get(), 1);
}

void EventLoop::run_posted() {
  eventfd_t count = 0;
  ::eventfd_read(wake_.get(), &count);
  std::vector<Callback> callbacks;
  {
    const std::lock_guard lock(mutex_);
    callbacks.swap(posted_);
  }
  for (const Callback& callback : callbacks) callback();
}

}  // namespace sublet
