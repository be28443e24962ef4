#pragma once

#include <type_traits>

namespace throng::detail {

struct Itself {
  template <class T>
  const T& operator()(const T& value) const {
    return value;
  }
};

/// `key_of` is a callable or a pointer to a member.
template <class KeyOf, class T>
decltype(auto) key_from(const KeyOf& key_of, const T& value) {
  if constexpr (std::is_member_object_pointer_v<KeyOf>) {
    return (value.*key_of);
  } else {
    return key_of(value);
  }
}

/// The order of `<`, except that NaNs are equal and come last.
template <class A, class B>
bool key_less(const A& a, const B& b) {
  if constexpr (std::is_floating_point_v<A> && std::is_floating_point_v<B>) {
    return a < b || (__builtin_isnan(b) && !__builtin_isnan(a));
  } else {
    return a < b;
  }
}

}  // namespace throng::detail
