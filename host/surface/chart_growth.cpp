#include "host/surface/chart_growth.hpp"

#include <Eigen/Geometry>
#include <algorithm>
#include <cmath>

#include "host/base/memory_limit.hpp"
#include "host/base/parallel_ranges.hpp"
#include "host/base/stop.hpp"
#include "host/surface/raster.hpp"

namespace recto {
namespace {

// Cosines of the angle between a face and its part. A face that the part already holds on two sides
// may be steeper, which spares a rough mesh thousands of tiny charts.
constexpr float least_cosine = 0.75F, least_cosine_of_notch = 0.45F;
constexpr int samples_a_side = 4096;
constexpr std::size_t faces_for_normal = 24;

// One bit for each sample of a part's plane, about (0, 0). Two triangles that share an edge never
// claim the same sample, so one that is claimed twice proves an overlap.
class Footprint {
 public:
  // Claims the triangle's samples, unless one of them is taken.
  bool claim(const FlatTriangle& corners) {
    runs_.clear();
    for_each_span(corners, {-reach, -reach, 2 * reach, 2 * reach}, [&](int y, int first, int last) {
      for (int x = first + reach; x < last + reach; x = (x | 63) + 1) {
        const int count = std::min(last + reach - x, 64 - x % 64);
        Run& run = runs_.emplace_back();
        run.word = (y + reach) * words_a_row + x / 64;
        run.bits = ~0ULL >> (64 - count) << (x % 64);
      }
    });
    if (std::ranges::any_of(runs_, [&](Run run) { return (words_[run.word] & run.bits) != 0; }))
      return false;
    for (const auto [word, bits] : runs_) {
      if (words_[word] == 0) used_words_.push_back(word);
      words_[word] |= bits;
    }
    return true;
  }

  void release() {
    for (const int word : used_words_) words_[word] = 0;
    used_words_.clear();
  }

 private:
  struct Run {
    int word;
    std::uint64_t bits;
  };
  static constexpr int reach = samples_a_side + 64, words_a_row = 2 * reach / 64;

  std::vector<std::uint64_t> words_ = std::vector<std::uint64_t>(2 * reach * words_a_row);
  std::vector<int> used_words_;
  std::vector<Run> runs_;  // Of the triangle that is being tried.
};

class PartGrower {
 public:
  PartGrower(const Mesh& mesh, double longest)
      : mesh_(mesh),
        neighbours_(face_neighbours(mesh)),
        normals_(mesh.faces.size()),
        part_of_(mesh.faces.size(), -1),
        // Samples are closer than faces, or a sheet of small ones could slip between them.
        per_step_(1 / std::min(longest / samples_a_side,
                               std::sqrt(mesh.area() / double(mesh.faces.size())) / 2)) {
    for_each_range(
        int(normals_.size()), [&](int first, int end) __attribute__((flatten)) {
          for (int face = first; face < end; ++face)
            normals_[face] = mesh.area_normal(face).normalized().cast<float>();
        });
  }

  bool is_free(int face) const { return face >= 0 && part_of_[face] < 0; }

  FlatPart grow(int seed) {
    normal_ = normal_around(seed);
    const Eigen::Vector3d normal = normal_.cast<double>().normalized();
    const Eigen::Vector3d right = normal.unitOrthogonal();
    part_ = {{}, right, normal.cross(right)};
    origin_ = mesh_.corner(seed, 0);
    box_.setEmpty();
    ++number_;
    // A face that is too long for the samples stays alone.
    const bool may_grow = has_room_for(seed);
    take(seed);
    for (std::size_t next = 0; may_grow && next < part_.faces.size(); ++next) {
      if (next % faces_between_polls == 0) throw_if_stopped();
      for (const int face : neighbours_[part_.faces[next]]) {
        if (is_free(face) && is_flat_enough(face) && has_room_for(face)) take(face);
      }
    }
    footprint_.release();
    return std::move(part_);
  }

 private:
  // One face of a scanned mesh says little about the wall that it is in.
  Eigen::Vector3f normal_around(int seed) const {
    std::vector<int> near{seed};
    Eigen::Vector3d sum = Eigen::Vector3d::Zero();
    for (std::size_t next = 0; next < near.size() && next < faces_for_normal; ++next) {
      sum += mesh_.area_normal(near[next]);
      for (const int face : neighbours_[near[next]]) {
        if (is_free(face) && normals_[face].dot(normals_[seed]) > least_cosine &&
            std::ranges::count(near, face) == 0) {
          near.push_back(face);
        }
      }
    }
    return sum.normalized().cast<float>();
  }

  bool is_flat_enough(int face) const {
    const auto held_sides = std::ranges::count_if(
        neighbours_[face], [&](int other) { return other >= 0 && part_of_[other] == number_; });
    return normals_[face].dot(normal_) > (held_sides > 1 ? least_cosine_of_notch : least_cosine);
  }

  [[gnu::flatten]] bool has_room_for(int face) {
    FlatTriangle corners;
    Eigen::AlignedBox2d box = box_;
    for (int i = 0; i < 3; ++i) {
      const Eigen::Vector3d offset = (mesh_.corner(face, i) - origin_) * per_step_;
      corners[i] = {part_.right.dot(offset), part_.top.dot(offset)};
      box.extend(corners[i]);
    }
    if (box.sizes().maxCoeff() > samples_a_side || !footprint_.claim(corners)) return false;
    box_ = box;
    return true;
  }

  void take(int face) {
    part_of_[face] = number_;
    part_.faces.push_back(face);
  }

  const Mesh& mesh_;
  std::vector<std::array<int, 3>> neighbours_;
  std::vector<Eigen::Vector3f> normals_;
  std::vector<int> part_of_;
  double per_step_;
  Footprint footprint_;

  // The part that is growing.
  FlatPart part_;
  int number_ = 0;
  Eigen::Vector3f normal_;
  Eigen::Vector3d origin_;
  Eigen::AlignedBox2d box_;  // In samples.
};

}  // namespace

std::vector<FlatPart> grow_flat_parts(const Mesh& mesh, double longest) {
  // Seeds, neighbours, normals, the parts' numbers and their lists; and the footprint.
  constexpr std::uint64_t bytes_per_face = 8 + 12 + 12 + 4 + 8, footprint_bytes = 12 << 20;
  require_memory_for(mesh, bytes_per_face * mesh.faces.size() + footprint_bytes);
  // Large faces are the flat ones, so they choose the directions.
  std::vector<std::pair<float, int>> seeds(mesh.faces.size());
  for_each_range(int(seeds.size()), [&](int first, int end) {
    for (int face = first; face < end; ++face)
      seeds[face] = {-float(mesh.area_normal(face).norm()), face};
  });
  PartGrower grower(mesh, longest);
  std::vector<FlatPart> parts;
  std::size_t faces_taken = 0;
  GrowthWatch watch("dividing a rough mesh into charts");
  // A few seeds take most faces, so only so many are sorted at a time.
  for (std::ptrdiff_t count = 64; !seeds.empty(); count *= 16) {
    const auto end = seeds.begin() + std::min(count, std::ssize(seeds));
    std::nth_element(seeds.begin(), end, seeds.end());
    std::sort(seeds.begin(), end, [](const auto& a, const auto& b) {
      throw_if_stopped();
      return a < b;
    });
    for (const auto& [negative_area, face] : std::span(seeds.begin(), end)) {
      if (!grower.is_free(face)) continue;
      faces_taken += parts.emplace_back(grower.grow(face)).faces.size();
      watch.step(double(faces_taken) / double(mesh.faces.size()));
    }
    std::erase_if(seeds, [&](const auto& seed) { return !grower.is_free(seed.second); });
  }
  return parts;
}

}  // namespace recto
