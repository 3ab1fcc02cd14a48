#include "host/calibration/timing/camera_clock.hpp"

#include <cmath>

namespace recto::calibration {

double CameraClock::lag_at(std::int64_t frame) const {
  double lag = offset + drift * double(frame - origin);
  for (const Step& step : steps) {
    if (step.frame > frame) break;
    lag += step.lost_frames;
  }
  const auto uneven = jitter.find(frame);
  return uneven == jitter.end() ? lag : lag + uneven->second;
}

double CameraClock::rms_jitter() const {
  double squares = 0;
  for (const auto& [frame, lag] : jitter) squares += lag * lag / double(jitter.size());
  return std::sqrt(squares);
}

std::vector<double> usual_drifts() {
  std::vector<double> drifts;
  for (const double ratio : {25.0 / 24, 1.2, 1.25, 1.5, 5.0 / 3, 2.0, 2.4, 2.5, 3.0, 4.0}) {
    drifts.insert(drifts.end(), {1 - ratio, 1 - 1 / ratio});
  }
  return drifts;
}

double nominal_drift(double drift) {
  double nearest = 0;
  for (const double usual : usual_drifts()) {
    if (std::abs(usual - drift) < std::abs(nearest - drift)) nearest = usual;
  }
  return nearest;
}

}  // namespace recto::calibration
