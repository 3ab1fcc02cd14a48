// The job's geometry over a photo or a flat result, to compare the two and to read off coordinates.
#pragma once

#include "pipeline/json/json.hpp"
#include "studio/fitting.hpp"
#include "studio/http.hpp"

namespace recto::studio {

// By a surface's name: the mesh of its relief as the last run left it, or null.
using ReliefMeshOf = std::function<std::shared_ptr<const Mesh>(const std::string&)>;

// Lines come back as x, y, x, y for each piece that no surface hides.

// The edges of all surfaces, in the photo's stored grid.
[[nodiscard]] Reply lines_over_photo(const Fitting& fitting, const Camera& camera);

// The outlines and creases of the surfaces and the lines of the views' overlays, or else those of
// the given DXF text, in the pixels of the image that `element` describes.
[[nodiscard]] Reply lines_over_result(const JobHeader& job, const Fitting& fitting,
                                      const ReliefMeshOf& relief_of, const Json& element,
                                      const std::string& dxf);

// The point of a surface that a view shows at that pixel, if there is one.
[[nodiscard]] std::optional<Eigen::Vector3d> point_in_view(const Fitting& fitting,
                                                           const ReliefMeshOf& relief_of,
                                                           const Json& element,
                                                           const Eigen::Vector2d& px);

}  // namespace recto::studio
