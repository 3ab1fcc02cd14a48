#include "host/io/cameras/colmap_lenses.hpp"

#include <fmt/core.h>

#include <array>
#include <cmath>
#include <string>

namespace recto {
namespace {

using Terms = std::span<const double>;

Distortion field_of_view(Terms terms) {
  return [omega = terms[0]](const Eigen::Vector2d& ray) -> Eigen::Vector2d {
    return omega == 0 ? ray : equidistant(2 * std::tan(omega / 2) * ray) / omega;
  };
}

Distortion thin_prism_fisheye(Terms k) {
  const BrownDistortion brown{
      .above = {k[0], k[1], k[4], k[5]}, .p1 = k[2], .p2 = k[3], .prism = {k[6], 0, k[7], 0}};
  return [brown](const Eigen::Vector2d& ray) { return brown(equidistant(ray)); };
}

// Here the radial terms apply first, and the others to their result.
Distortion rad_tan_thin_prism_fisheye(Terms k) {
  const BrownDistortion radial{.above = {k.begin(), k.begin() + 6}};
  const BrownDistortion others{.p1 = k[7], .p2 = k[6], .prism = {k[8], k[9], k[10], k[11]}};
  return [=](const Eigen::Vector2d& ray) { return others(radial(equidistant(ray))); };
}

Distortion division(Terms terms) {
  return [k = terms[0]](const Eigen::Vector2d& ray) -> Eigen::Vector2d {
    return 2 * ray / (1 + std::sqrt(1 - 4 * k * ray.squaredNorm()));
  };
}

Distortion enhanced_unified(Terms terms) {
  return [alpha = terms[0], beta = terms[1]](const Eigen::Vector2d& ray) -> Eigen::Vector2d {
    return ray / (alpha * std::sqrt(1 + beta * ray.squaredNorm()) + 1 - alpha);
  };
}

// In the order of their numbers.
constexpr std::array<ColmapModel, 18> colmap_models{{
    {"SIMPLE_PINHOLE", 1, 3},
    {"PINHOLE", 2, 4},
    {"SIMPLE_RADIAL", 1, 4},
    {"RADIAL", 1, 5},
    {"OPENCV", 2, 8},
    {"OPENCV_FISHEYE", 2, 8, true},
    {"FULL_OPENCV", 2, 12},
    {"FOV", 2, 5, false, field_of_view},
    {"SIMPLE_RADIAL_FISHEYE", 1, 4, true},
    {"RADIAL_FISHEYE", 1, 5, true},
    {"THIN_PRISM_FISHEYE", 2, 12, true, thin_prism_fisheye},
    {"RAD_TAN_THIN_PRISM_FISHEYE", 2, 16, true, rad_tan_thin_prism_fisheye},
    {"SIMPLE_DIVISION", 1, 4, false, division},
    {"DIVISION", 2, 5, false, division},
    {"SIMPLE_FISHEYE", 1, 3, true},
    {"FISHEYE", 2, 4, true},
    {"EUCM", 2, 6, false, enhanced_unified},
    {"EQUIRECTANGULAR", 0, 2},
}};

}  // namespace

const ColmapModel* colmap_model(std::string_view name_or_number) {
  for (std::size_t i = 0; i < colmap_models.size(); ++i) {
    if (colmap_models[i].name == name_or_number || std::to_string(i) == name_or_number) {
      return &colmap_models[i];
    }
  }
  return nullptr;
}

void set_colmap_lens(std::string_view model_name, std::span<const double> parameters,
                     CameraBuilder& builder) {
  constexpr const char* undistort =
      "Run colmap image_undistorter, and use its images and its model.";
  const ColmapModel* model = colmap_model(model_name);
  if (!model) {
    builder.withhold(fmt::format("has the unknown model {}", model_name), undistort);
    return;
  }
  if (model->focal_lengths == 0) {
    builder.withhold("is an equirectangular panorama", "Solve perspective views of it instead.");
    return;
  }
  if (parameters.size() != model->parameters) {
    builder.refuse(fmt::format("has {} parameters, not {}", parameters.size(), model->parameters),
                   "Write the model again with COLMAP.");
  }
  const std::size_t centre = model->focal_lengths;
  const Lens<double> pinhole{parameters[0], parameters[centre - 1], parameters[centre] - 0.5,
                             parameters[centre + 1] - 0.5};
  const Terms terms = parameters.subspan(centre + 2);
  if (model->distortion) {
    builder.fit_lens_to(pinhole, model->distortion(terms), undistort);
  } else {
    builder.set_lens(pinhole, terms, model->fisheye);
  }
}

}  // namespace recto
