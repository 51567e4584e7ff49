#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "record/column_choice.h"
#include "record/further_fields.h"

namespace calllog {

using Names = std::span<const std::string_view>;

// What a call cannot hold of its time and duration. These follow a record's own values.
inline constexpr std::array<std::string_view, 3> kRemainderNames = {
    "time_fraction", "duration_fraction", "utc_offset"};

// The name of a column that has none. `index` counts from 0.
std::string NumberedColumn(size_t index);

// Which of `names` each part is, as far as they and a choice's sources say.
class PartPlaces {
 public:
  PartPlaces() { places_.fill(kNowhere); }
  PartPlaces(Names names, std::span<const ColumnChoice::Source> sources);

  bool Has(Part part) const { return places_[part] != kNowhere; }
  bool Complete() const;
  size_t operator[](Part part) const { return places_[part]; }
  size_t last() const;

 private:
  static constexpr size_t kNowhere = SIZE_MAX;

  std::array<size_t, kPartNames.size()> places_{};
};

// What each value of a record is: a part of the call, a further field, or left out.
class ColumnMap {
 public:
  // For the names of a header or of a JSON object, which must have all parts. Throws UsageError for
  // names past the limits.
  static ColumnMap ByName(Names names, const ColumnChoice& choice);

  // For a choice that has positions. `header` may be empty; it names the columns after those.
  // Throws UsageError as above.
  static ColumnMap ByPosition(Names header, const ColumnChoice& choice);

  const PartPlaces& parts() const { return parts_; }
  size_t size() const { return columns_.size(); }

  // For messages: the columns or their number, and a column's name in brackets if it has one.
  std::string ToString() const;
  std::string LabelOf(size_t index) const;

  // Whether a line of `size` fields, the last `size - filled` of them empty, has these columns.
  bool Fits(size_t size, size_t filled) const {
    return size >= least_ && size <= most_ && filled <= most_filled_;
  }

  // Whether a line of `size` fields lacks no column that lines usually have.
  bool IsWhole(size_t size) const { return size >= (keeps_rest_ ? least_ : columns_.size()); }

  // Gives names to `size` columns, if those beyond the list are kept.
  void Widen(size_t size, const ColumnChoice& choice);

  bool has_further_fields() const { return has_further_fields_; }
  // Takes size() values, and then one for each of kRemainderNames.
  const FieldEncoder& encoder() const { return encoder_; }

  // The column "fields", which may hold further fields as JSON.
  std::optional<size_t> nested_fields() const { return nested_fields_; }
  // The column "flag" of the Java pipeline's table, which is 0 where call1 is the callee.
  std::optional<size_t> mirror_flag() const { return mirror_flag_; }

 private:
  void NameFields(const ColumnChoice& choice);

  std::vector<std::string> columns_;
  PartPlaces parts_;
  size_t least_ = 0;
  size_t most_ = SIZE_MAX;
  size_t most_filled_ = SIZE_MAX;
  bool keeps_rest_ = false;
  bool has_further_fields_ = false;
  FieldEncoder encoder_;
  std::optional<size_t> nested_fields_;
  std::optional<size_t> mirror_flag_;
};

}  // namespace calllog
