#pragma once

#include <algorithm>
#include <any>
#include <map>
#include <typeindex>

namespace sublet {

// At most one value of each type. A strategy keeps its settings and its state in these, so no other file lists them.
class Parts {
 public:
  template <class T>
  T& of() {
    Entry& entry = entries_[typeid(T)];
    if (!entry.value.has_value()) entry = {T{}, &equals<T>, requires { T::kOutlivesPolicy; }};
    return *std::any_cast<T>(&entry.value);
  }

  // One that has not been made has its defaults.
  template <class T>
  [[nodiscard]] const T& of() const {
    static const T kDefaults{};
    const auto found = entries_.find(typeid(T));
    return found != entries_.end() ? *std::any_cast<T>(&found->second.value) : kDefaults;
  }

  // Those that declare kOutlivesPolicy. They hold batch in, and so stay for as long as it runs.
  [[nodiscard]] Parts outliving_policy() const {
    Parts kept = *this;
    std::erase_if(kept.entries_, [](const auto& each) { return !each.second.outlives_policy; });
    return kept;
  }

  // A type without an operator== equals nothing.
  bool operator==(const Parts& other) const {
    const auto is_alike = [&](const auto& each) { return each.second.equals(*this, other); };
    return std::ranges::all_of(entries_, is_alike) && std::ranges::all_of(other.entries_, is_alike);
  }

 private:
  struct Entry {
    std::any value;
    bool (*equals)(const Parts&, const Parts&) = nullptr;
    bool outlives_policy = false;
  };

  template <class T>
  static bool equals(const Parts& a, const Parts& b) {
    if constexpr (requires { &T::operator==; }) return a.of<T>().operator==(b.of<T>());
    return false;
  }

  std::map<std::type_index, Entry> entries_;
};

}  // namespace sublet
