// A file of marks with each name held once, for an archive that has millions of them.
#pragma once

#include <deque>

#include "host/io/control/control.hpp"

namespace recto {

struct MarkTable {
  struct Row {
    std::uint32_t photo = 0, id = 0;  // Their places among the names.
    double x_px = 0, y_px = 0;
    std::int64_t line = 0;
  };

  std::deque<Row> rows;                  // Each pair of photo and id once.
  std::vector<std::string> photos, ids;  // In the order of their first rows.
  MarkFile file;                         // Without its marks.
};

// As read_marks().
[[nodiscard]] MarkTable read_mark_table(const std::filesystem::path& file);

}  // namespace recto
