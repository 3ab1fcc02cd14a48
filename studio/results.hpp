// The files that a run has made, and their content in forms that the page can draw.
#pragma once

#include <functional>
#include <map>
#include <mutex>
#include <set>

#include "host/surface/mesh.hpp"
#include "studio/http.hpp"

namespace recto::studio {

// An output folder may hold anything else too, so only what its report lists is served.
class ResultFiles {
 public:
  // `name` is relative to the folder. Throws for any other file, and for a link that leads outside.
  [[nodiscard]] std::filesystem::path find(const std::filesystem::path& folder,
                                           const std::string& name);

 private:
  bool is_listed(const std::filesystem::path& report, const std::string& name);

  std::mutex mutex_;
  std::uint64_t report_version_ = 0;
  std::set<std::string> listed_;
};

// Each is read once, as a view asks for it at every point that is measured.
class ReliefMeshes {
 public:
  // Null unless the element has a relief.
  [[nodiscard]] std::shared_ptr<const Mesh> of(const std::filesystem::path& element,
                                               const std::string& units);

 private:
  std::mutex mutex_;
  std::map<std::filesystem::path, std::pair<std::uint64_t, std::shared_ptr<const Mesh>>> by_file_;
};

[[nodiscard]] Reply file_reply(const std::filesystem::path& file);

// Three times X, Y, Z, u, v for each face, less the header's `offset`. The faces are sorted by
// page, and the header's `faces` counts those of no page, of the first, and so on.
[[nodiscard]] Reply geometry_reply(const std::filesystem::path& element, const std::string& units);

// The `height` and `sigma` at a pixel of a surface's image, null if it has none, and their `basis`.
[[nodiscard]] Reply height_reply(
    const std::function<std::filesystem::path(const std::string&)>& find,
    const std::string& surface, int column, int row);

}  // namespace recto::studio
