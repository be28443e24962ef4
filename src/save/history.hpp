#pragma once

#include <throng/save/migrations.hpp>

#include <string>
#include <string_view>

namespace throng::detail::save {

/// Answers from `Migrations`. Names of types may be wrapped, as in `Shared<game.Team>`.
class History {
 public:
  explicit History(const Migrations& migrations) : migrations_(migrations) {}

  [[nodiscard]] std::string renamed(std::string_view stored_type) const;

  /// After conversions too.
  [[nodiscard]] std::string todays_name(std::string_view stored_type) const;
  [[nodiscard]] std::string renamed_field(std::string_view type, std::string_view stored_field) const;
  [[nodiscard]] std::string renamed_system(std::string name) const;
  [[nodiscard]] bool is_added_resource(std::string_view type) const;
  [[nodiscard]] bool is_removed(std::string_view stored_type) const;

  /// The last conversion on the way from one type to another, or null.
  [[nodiscard]] const Conversion* last_conversion(std::string_view from, std::string_view to) const;

 private:
  [[nodiscard]] const Conversion* conversion_from(std::string_view type) const;

  const Migrations& migrations_;
};

}  // namespace throng::detail::save
