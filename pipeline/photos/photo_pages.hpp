// The pages of a TIFF as photos: scan.tif is the first, and scan.tif#2 the second.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "pipeline/photos/photo.hpp"
#include "pipeline/plan/plan.hpp"

namespace recto {

// What follows the file's name: "#2", and nothing for the first page.
[[nodiscard]] std::string page_suffix(const PhotoPage& page);

struct NamedPage {
  std::string file;
  int number;
};

// Nothing for a name that does not end in # and a number.
[[nodiscard]] std::optional<NamedPage> split_page(const std::string& written);

// One photo for each page of these files, whose names must be settled. Headers are not read.
[[nodiscard]] std::vector<Photo> split_into_pages(std::vector<Photo> files);

// Drops, with a warning, the pages that neither marks nor cameras name. A file with no other keeps
// its first, to fail like any photo that cannot be placed.
void drop_unnamed_pages(std::vector<Photo>& photos, Plan& plan);

}  // namespace recto
