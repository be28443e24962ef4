#pragma once

#include <throng/ecs/detail/type_info.hpp>

#include <string>
#include <type_traits>
#include <utility>
#include <vector>

namespace throng {

namespace detail::save {

struct Renaming {
  /// Empty unless a field is renamed.
  std::string type;
  std::string from;
  std::string to;
};

struct Conversion {
  const TypeInfo* from;
  const TypeInfo* to;
  void (*function)();
  void (*apply)(void (*function)(), const void* old, void* value);
};

class History;

}  // namespace detail::save

/// How a program's types have changed, where a file cannot tell by itself. List the changes oldest first.
/// They apply to every file, so never use an old name again.
class Migrations {
 public:
  /// What a file has under the first described name now has the second.
  Migrations& rename_type(std::string from, std::string to);

  /// `type` is any name that the struct has had.
  Migrations& rename_field(std::string type, std::string from, std::string to);

  /// Lets files that hold this type load without it.
  Migrations& remove_type(std::string name);

  /// Keeps the locals, the unread events and the last run of a system, or the clock of a fixed-step group.
  Migrations& rename_system(std::string from, std::string to);

  /// For a resource that is newer than some files. Loading one of those leaves it as the world has it.
  Migrations& add_resource(std::string type);

  /// For a change of meaning. Keep the old struct and its description, describe the new one under another name, and
  /// pass a function, or a lambda that captures nothing, like `New upgrade(const Old&)`.
  /// It applies wherever `New` now stands and a file has `Old`. Conversions chain.
  template <class Callable>
  Migrations& convert(Callable upgrade) {
    static_assert(requires { +upgrade; }, "a conversion takes const Old&, returns New, and captures nothing");
    conversions_.push_back(conversion_by(+upgrade));
    return *this;
  }

 private:
  friend class detail::save::History;

  template <class New, class Old>
  static detail::save::Conversion conversion_by(New (*upgrade)(const Old&)) {
    static_assert(detail::DescribedStruct<Old> && detail::DescribedStruct<New> && !std::is_same_v<Old, New>,
                  "a conversion goes from one described type to another");
    static_assert(std::is_default_constructible_v<Old>, "the old type needs a default constructor");
    return {&detail::type_of<Old>(), &detail::type_of<New>(), reinterpret_cast<void (*)()>(upgrade),
            [](void (*function)(), const void* old, void* value) {
              detail::replace_value<New>(
                  value, reinterpret_cast<New (*)(const Old&)>(function)(*static_cast<const Old*>(old)));
            }};
  }

  std::vector<detail::save::Renaming> renamings_;
  std::vector<detail::save::Renaming> system_renamings_;
  std::vector<std::string> removed_;
  std::vector<std::string> added_resources_;
  std::vector<detail::save::Conversion> conversions_;
};

}  // namespace throng
