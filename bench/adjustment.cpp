// The adjuster's two solvers on what an archive asks of them: one photo's few marks at a time.
#include <fmt/core.h>

#include <chrono>
#include <random>

#include "host/geometry/homography.hpp"

namespace recto {
namespace {

Block marked_photo(int marks, LensModel model, std::mt19937& engine) {
  const Lens<double> nominal = nominal_lens(6000, 4000);
  Lens<double> lens = nominal;
  lens.k1 = model == LensModel::none ? 0 : -0.05;
  const Camera truth =
      homography_camera(Eigen::Matrix3d{{0.7, 0.05, 0}, {0.02, -0.45, 0}, {0.1, 0.05, 1}}, lens);
  std::uniform_real_distribution<double> place(-1, 1);
  std::normal_distribution<double> noise_px;
  std::vector<PlaneMatch> matches;
  for (int i = 0; i < marks; ++i) {
    const Eigen::Vector2d at{place(engine), place(engine)};
    matches.push_back(
        {at, truth.project(at).px + Eigen::Vector2d{noise_px(engine), noise_px(engine)}});
  }
  const MarkedPhoto photo{homography_camera(linear_homography(matches, nominal), nominal),
                          in_space(matches)};
  return block_of({&photo, 1}, {model, 6000, 4000});
}

void compare_solvers(int marks, LensModel model) {
  constexpr int photos = 5000;
  std::mt19937 engine;
  std::vector<Block> blocks;
  blocks.reserve(photos);
  for (int i = 0; i < photos; ++i) blocks.push_back(marked_photo(marks, model, engine));
  const auto microseconds_of = [&](auto solver) {
    std::vector<Block> copies = blocks;
    const auto start = std::chrono::steady_clock::now();
    for (Block& block : copies) solver(block, {});
    const std::chrono::duration<double, std::micro> taken =
        std::chrono::steady_clock::now() - start;
    return taken.count() / photos;
  };
  const double direct = microseconds_of(adjust), by_ceres = microseconds_of(adjust_with_ceres);
  fmt::print("{} marks, lens {}: {:.1f} us directly, {:.1f} us by Ceres: {:.1f} times\n", marks,
             to_string(model), direct, by_ceres, by_ceres / direct);
}

}  // namespace
}  // namespace recto

int main() {
  recto::compare_solvers(8, recto::LensModel::none);
  recto::compare_solvers(8, recto::LensModel::k1_k2);
  recto::compare_solvers(40, recto::LensModel::k1_k2_centre);
}
