// Point clouds, streamed: PLY, LAS, LAZ, E57, and PTS or XYZ text, each recognised by its content.
#pragma once

#include <Eigen/Core>
#include <filesystem>
#include <functional>
#include <span>

#include "host/io/in_order.hpp"

namespace recto {

// Is called from several threads at once, each time with some thousands of points that are valid
// only during the call. What it returns is called in the file's order, one at a time.
using CloudDigest = std::function<Delivery(std::span<const Eigen::Vector3d>)>;

// Leaves out the points that the file marks as invalid, withheld or noise, and applies the poses of
// an E57's scans. How the points are divided depends on the file alone. Throws if there are none.
void read_cloud(const std::filesystem::path& file, const CloudDigest& digest);

}  // namespace recto
