// Type erasure for components, resources and events: `type_of<T>()` registers T, and gives its size and operations.
#pragma once

#include <throng/ecs/detail/description_of.hpp>
#include <throng/ecs/detail/entity_walk.hpp>
#include <throng/ecs/detail/image.hpp>
#include <throng/ecs/detail/type_parts.hpp>

#include <cstddef>
#include <cstdint>
#include <memory>
#include <new>
#include <string_view>
#include <type_traits>
#include <utility>

namespace throng {
template <class T>
struct Shared;
struct Parent;
struct Children;
}  // namespace throng

namespace throng::detail {

/// The layout and the type-erased operations of a type. Sizes are in bytes.
struct TypeOps {
  std::size_t size;
  std::size_t alignment;

  /// Empty and trivial: there is nothing to copy or to destroy.
  bool is_tag = false;
  bool is_shared = false;
  bool switchable = false;
  bool copyable = false;

  /// Whether copying the bytes and forgetting the original is as good as moving and destroying it.
  bool relocatable = false;

  /// Whether a rebuilt plug-in can take over the values that its predecessor made.
  bool self_contained = false;

  /// Tells apart two versions of a type that have one name and size. It is 0 if the description does that alone.
  std::uint64_t layout_digest = 0;

  /// Null unless the type could be a described field.
  const Description* description = nullptr;

  // These two construct in uninitialised memory. They are null if `memcpy` does that.
  void (*move)(void* to, void* from, std::size_t count) = nullptr;
  void (*copy)(void* to, const void* from, std::size_t count) = nullptr;

  /// Null if the type is trivially destructible.
  void (*destroy)(void* values, std::size_t count) = nullptr;

  /// Value-initialises. Null unless the type is described and has a default constructor.
  void (*construct)(void* address) = nullptr;

  /// Calls the value's `on_restore`. Null unless the type is derived and has that member function.
  void (*on_restore)(void* value) = nullptr;

  /// Replaces every entity in the values. Null if there are none, or if the description reaches them all.
  void (*remap)(void* values, std::size_t count, const EntityRemap& remap) = nullptr;
};

/// A registered type. There is one for each type in the process, so addresses can be compared. It outlives the
/// images that use the type: its operations are those of one that is still loaded, or else report misuse.
struct TypeInfo : TypeOps {
  /// A dense index, assigned in order of first use. It differs between runs, so nothing observable may depend on it.
  std::uint32_t index;

  /// The described name, or else the compiler's.
  std::string_view name;

  /// The compiler's name for the type, which tells apart types such as `long` and `long long`.
  std::string_view spelling;

  /// False while every image that used the type is unloaded.
  bool is_loaded = true;
};

/// `spelling` is the result of `spelling_of`, and `image` is the caller's `this_image()`. `ops` must last
/// as long as that image.
const TypeInfo& register_type(const TypeOps& ops, std::string_view spelling, const void* image) noexcept;

[[noreturn]] void report_throwing_move(std::string_view spelling);

template <class T>
concept Switchable = requires { T::switchable; } && static_cast<bool>(T::switchable);

template <class T>
inline constexpr bool is_shared = false;
template <class T>
inline constexpr bool is_shared<Shared<T>> = true;
template <class T>
inline constexpr bool is_shared<const T> = is_shared<T>;

/// Whether T is `Parent` or `Children`. Only the world writes these, so that they always agree.
template <class T>
inline constexpr bool is_hierarchy_component = std::is_same_v<T, Parent> || std::is_same_v<T, Children>;

/// The type as which a component is accessed. Shared and hierarchy components are always const.
template <class T>
using Accessed = std::conditional_t<is_shared<T> || is_hierarchy_component<T>, const T, T>;

template <class T>
constexpr void add_description_ops(TypeOps& ops) {
  if constexpr (is_shared<T>) {
    ops.description = &description_of<decltype(T::value)>;
  } else if constexpr (description_of<T>.role != Role::undescribed) {
    ops.description = &description_of<T>;
  }
  if constexpr ((is_shared<T> || description_of<T>.role != Role::undescribed) && std::is_default_constructible_v<T>) {
    ops.construct = [](void* address) { new (address) T(); };
  }
  if constexpr (description_of<T>.role == Role::derived && requires(T& value) { value.on_restore(); }) {
    ops.on_restore = [](void* value) { static_cast<T*>(value)->on_restore(); };
  }
}

/// Reports misuse if a move constructor throws. That would leave a hole in a column, so it must not be caught.
template <class T>
struct MoveGuard {
  ~MoveGuard() {
    if (!is_done) report_throwing_move(spelling_of<T>());
  }

  bool is_done = false;
};

template <class T>
void move_each(void* to, void* from, std::size_t count) {
  MoveGuard<T> guard;
  for (std::size_t i = 0; i < count; ++i) new (static_cast<T*>(to) + i) T(std::move(static_cast<T*>(from)[i]));
  guard.is_done = true;
}

/// Fills in the layout digest and the entity walk of a type whose description does not reach all of it.
template <class T>
constexpr void add_undescribed_ops(TypeOps& ops) {
  if constexpr (!deep_traits_of<T>.is_described || description_of<T>.role >= Role::derived ||
                description_of<T>.kind == ValueKind::custom) {
    ops.layout_digest = layout_digest_of<T>;
    if constexpr (holds_entity<T>) {
      ops.remap = [](void* values, std::size_t count, const EntityRemap& remap) {
        for (std::size_t i = 0; i < count; ++i) walk_entities(static_cast<const T*>(values)[i], remap);
      };
    }
  }
}

template <class T>
constexpr TypeOps ops_of() {
  constexpr bool plain = std::is_trivially_copyable_v<T>;
  constexpr bool copyable = std::is_copy_constructible_v<T> && (plain || deep_traits_of<T>.is_copyable);
  TypeOps ops{.size = sizeof(T),
              .alignment = alignof(T),
              .is_tag = plain && std::is_empty_v<T>,
              .is_shared = is_shared<T>,
              .switchable = Switchable<T>,
              .copyable = copyable,
              .relocatable = plain,
              .self_contained = plain || deep_traits_of<T>.is_self_contained};
  add_description_ops<T>(ops);
  if constexpr (!is_shared<T>) add_undescribed_ops<T>(ops);
  if constexpr (is_dynamic_buffer<T>) ops.relocatable = std::is_trivially_copyable_v<typename T::value_type>;
  if constexpr (!plain) ops.move = move_each<T>;
  if constexpr (!plain && copyable) {
    ops.copy = [](void* to, const void* from, std::size_t count) {
      for (std::size_t i = 0; i < count; ++i) new (static_cast<T*>(to) + i) T(static_cast<const T*>(from)[i]);
    };
  }
  if constexpr (!std::is_trivially_destructible_v<T>) {
    ops.destroy = [](void* values, std::size_t count) { std::destroy_n(static_cast<T*>(values), count); };
  }
  return ops;
}

template <class T>
concept Storable = std::is_object_v<T> && !std::is_const_v<T> && !std::is_pointer_v<T> && !std::is_array_v<T> &&
                   std::is_move_constructible_v<T>;

template <class T>
THRONG_DETAIL_PER_IMAGE const TypeInfo& type_of() noexcept;

/// Instantiating this registers the type at start-up, so that a file can name the type before any code has used it.
template <class T>
THRONG_DETAIL_PER_IMAGE inline const TypeInfo* const registered_at_start = nullptr;
template <Storable T>
THRONG_DETAIL_PER_IMAGE inline const TypeInfo* const registered_at_start<T> = &type_of<T>();

template <class T>
THRONG_DETAIL_PER_IMAGE const TypeInfo& type_of() noexcept {
  static_assert(Storable<T>,
                "a component or resource must be a movable type, and not a bare pointer, reference or array");
  static_cast<void>(&registered_at_start<T>);
  static constexpr TypeOps ops = ops_of<T>();
  static const TypeInfo& info = register_type(ops, spelling_of<T>(), this_image());
  return info;
}

}  // namespace throng::detail
