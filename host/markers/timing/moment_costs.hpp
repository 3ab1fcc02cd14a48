// How badly one frame of a camera fits what others saw at any time.
//
// A cost is the mean logarithm of the pixels by which the frame's fastest dots miss their epipolar
// lines. Only the others are interpolated, so the camera itself may have any rate and any gaps.
#pragma once

#include <unordered_map>

#include "host/markers/timing/camera_film.hpp"

namespace recto {

inline constexpr int cells_per_tick = 8;

class MomentCosts {
 public:
  // One frame, with the costs that are known of it.
  struct Probe {
    using Cells = std::array<float, cells_per_tick>;
    struct OfWitness {
      std::unordered_map<std::int64_t, Cells> by_tick;
      std::int64_t last_tick = INT64_MIN;
      Cells last{};
    };

    std::int64_t frame;
    std::vector<MovingRay> seeds;
    std::vector<OfWitness> witnesses;
  };

  // The `witnesses` have their clocks.
  MomentCosts(CameraFilm& film, std::vector<CameraFilm*> witnesses);

  CameraFilm& film() const { return *film_; }
  std::span<CameraFilm* const> witnesses() const { return witnesses_; }
  bool is_labelled() const { return film_->footage().is_labelled; }
  double noise_px() const { return noise_px_; }

  [[nodiscard]] Probe probe(std::int64_t frame) const;
  // NaN where no witness saw any of its markers.
  [[nodiscard]] double cost(Probe& probe, double time) const;
  // What unlabelled dots cost when they are moved aside. 0 for labelled ones.
  [[nodiscard]] double chance_cost(const Probe& probe, double time) const;
  // From 1 down to 0.1 where its dots move by less than their noise, and so say little of time.
  [[nodiscard]] double briskness(const Probe& probe) const;
  // The standard deviation that noise gives a cost.
  [[nodiscard]] double scatter(double seeds) const;
  // What a change of lag must save.
  [[nodiscard]] double step_cost(double seeds) const { return 0.3 + 5 * scatter(seeds); }

 private:
  Probe::Cells cells_at(const Probe& probe, std::size_t witness, std::int64_t tick,
                        float aside_px) const;

  CameraFilm* film_;
  std::vector<CameraFilm*> witnesses_;
  std::vector<Eigen::Matrix3d> fundamentals_;
  double noise_px_;
};

}  // namespace recto
