// The job's [[sheet]] tables.
#pragma once

#include <span>

#include "pipeline/job/job_header.hpp"
#include "pipeline/job/table_place.hpp"

namespace recto {

struct Paper {
  std::string name;
  double short_mm = 0, long_mm = 0;
};

// From A4 to A0.
[[nodiscard]] std::span<const Paper> iso_papers();

enum class SheetOrientation { automatic, landscape, portrait };

// What the title block says. Each is empty unless the job gives it.
struct TitleFields {
  std::string project, title, client, author, date, number, credit, notes;
};

struct SheetSettings {
  TablePlace place;
  std::string name;
  std::optional<std::string> image;  // An item, or a plane that has one image for each photo.
  std::optional<double> scale;       // 50 for 1:50. Without it the image fills one page.
  std::optional<Paper> paper;
  SheetOrientation orientation = SheetOrientation::automatic;
  double overlap_mm = 20;      // What neighbouring pages share.
  std::optional<double> grid;  // Its step, in the job's unit.
  int dpi = 300;               // A finer image is reduced to about this.
  bool shows_mapping = true;
  TitleFields fields;
};

struct SheetTables {
  std::vector<SheetSettings> sheets;
};

// Planning calls it again, since a block that nothing scales loses the job's unit.
void refuse_sheet_without_unit(const TablePlace& sheet, const std::string& units);

[[nodiscard]] SheetTables read_sheet_tables(const JobTable& root);

}  // namespace recto
