// Point clouds of any size in the formats that recto reads, for tests and benchmarks.
#pragma once

#include <Eigen/Core>
#include <filesystem>
#include <functional>
#include <span>
#include <string>
#include <vector>

namespace recto {

// Is called once for each index, in order.
using CloudSource = std::function<Eigen::Vector3d(std::uint64_t)>;

// By the extension: ".ply" holds doubles, and ".las", ".e57" and ".pts" steps of 0.0001 within 200
// of the first point. Each point also has an intensity and a colour, as a scanner's do.
void write_cloud(const std::filesystem::path& file, std::uint64_t count, const CloudSource& point);

struct E57Content {
  std::uint64_t count = 0;
  std::string prototype, pose;  // As XML.
  std::vector<int> bits;        // Of each field.
  // Gives a point's fields as they are stored.
  std::function<void(std::uint64_t, std::span<std::uint64_t>)> fill;
};

void write_e57(const std::filesystem::path& file, std::span<const E57Content> scans);

}  // namespace recto
