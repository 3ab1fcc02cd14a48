#include "pipeline/render/image_dxf.hpp"

#include "host/io/scene/dxf_writer.hpp"

namespace recto {

std::string image_dxf_text(const std::string& image_name, const ImageGrid& grid,
                           const std::string& units) {
  return dxf_of_image({image_name, grid.width, grid.height, Eigen::Vector3d(grid.origin.data()),
                       Eigen::Vector3d(grid.x_step.data()), Eigen::Vector3d(grid.y_step.data())},
                      units);
}

}  // namespace recto
