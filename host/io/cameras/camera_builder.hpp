// Puts a Camera together from the numbers in a file, and refuses what no camera can be.
#pragma once

#include <Eigen/Core>
#include <optional>
#include <span>
#include <string>
#include <utility>

#include "host/base/error.hpp"
#include "host/io/cameras/camera_file.hpp"
#include "host/io/cameras/lens_fit.hpp"

namespace recto {

class CameraBuilder {
 public:
  // The camera has neither lens nor pose until it is given them.
  CameraBuilder(const std::string& name, Location where);

  // Before the lens, which may have to be fitted over the frame.
  void set_size(double width_px, double height_px);

  // `distortion` is in OpenCV's order: k1 k2 p1 p2 k3 k4 k5 k6 s1 s2 s3 s4 tau_x tau_y, or
  // k1 k2 k3 k4 for a fisheye.
  void set_lens(const Lens<double>& pinhole, std::span<const double> distortion, bool fisheye);
  // For a model that the kernels lack. A poor fit is withheld, with `remedy`.
  void fit_lens_to(const Lens<double>& pinhole, const Distortion& distortion,
                   const std::string& remedy);
  // With its size, and its refusal if it has one.
  void take_lens_of(const CameraBuilder& other);
  // The nine numbers of a camera matrix, row by row.
  [[nodiscard]] Lens<double> pinhole_from(std::span<const double> matrix) const;

  // x_camera = rotation * x_world + translation.
  void set_pose(const Eigen::Matrix3d& rotation, const Eigen::Vector3d& translation);
  void set_pose(std::span<const double> rotation, std::span<const double> translation);
  // A Rodrigues vector, or nine numbers row by row.
  [[nodiscard]] Eigen::Matrix3d rotation_from(std::span<const double> numbers) const;

  void set_projection(const Eigen::Matrix<double, 3, 4>& pixels_from_world);

  const Camera& camera() const { return camera_; }
  void add_to(CameraFile& file) const;

  // Refuses this camera's pose, where refuse() stops at the whole file. The first reason stands.
  void withhold(const std::string& problem, const std::string& remedy);

  // `problem` follows the camera's name: "has no matrix".
  [[noreturn]] void refuse(const std::string& problem, const std::string& remedy) const;

 private:
  void require_finite(std::span<const double> numbers, const char* part) const;
  void require_sound(const Lens<double>& pinhole) const;
  Error error_about(const std::string& problem, const std::string& remedy) const;

  Camera camera_;
  Location where_;
  std::optional<LensFit> fit_;
  std::optional<std::pair<std::string, std::string>> withheld_;  // The problem and the remedy.
};

}  // namespace recto
