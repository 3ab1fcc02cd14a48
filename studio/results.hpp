// The files that a run has made, and their content in forms that the page can draw.
#pragma once

#include <functional>
#include <map>
#include <mutex>
#include <optional>
#include <set>

#include "host/surface/mesh.hpp"
#include "studio/http.hpp"

namespace recto::studio {

// An output folder may hold anything else too, so only what its report lists is served. A run takes
// the report away until it ends, and the last one holds meanwhile.
class ResultFiles {
 public:
  // `name` is relative to the folder. Throws for any other file, and for a link that leads outside.
  [[nodiscard]] std::filesystem::path find(const std::filesystem::path& folder,
                                           const std::string& name);

  // The outputs of one item, or else of all with the report.
  [[nodiscard]] Reply zip_of(const std::filesystem::path& folder,
                             const std::optional<std::string>& item);

 private:
  struct Listing {
    std::filesystem::path folder;
    std::uint64_t report_stamp = 0;
    std::map<std::string, std::string> item_of_output;
  };

  std::shared_ptr<const Listing> listing_of(const std::filesystem::path& folder);

  std::mutex mutex_;
  std::shared_ptr<const Listing> listing_;
};

[[nodiscard]] Reply file_reply(const std::filesystem::path& file);

// Three times X, Y, Z, u, v for each face, less the header's `offset`. The faces are sorted by
// page, and the header's `faces` counts those of no page, of the first, and so on.
[[nodiscard]] Reply geometry_reply(const std::filesystem::path& element, const std::string& units);

}  // namespace recto::studio
