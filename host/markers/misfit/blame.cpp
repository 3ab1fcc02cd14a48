#include "host/markers/misfit/blame.hpp"

#include <cmath>
#include <set>
#include <tuple>

namespace recto {
namespace {

// A camera's links with the sound ones.
struct Testimony {
  int links = 0, broken = 0;
  int raised = 0;  // Broken, or missing by far more than any link between the others.
  double log_residuals = 0;
};

Testimony testimony_on(int camera, std::span<const CameraLink> links, const std::set<int>& sound) {
  double usual_px = 0;
  for (const CameraLink& link : links) {
    if (link.holds(camera) || !sound.contains(link.first) || !sound.contains(link.second)) continue;
    usual_px = std::max(usual_px, link.residual_px);
  }
  Testimony testimony;
  for (const CameraLink& link : links) {
    if (!link.holds(camera) || !sound.contains(link.other_than(camera))) continue;
    ++testimony.links;
    testimony.broken += link.is_broken;
    testimony.raised += link.is_broken || link.residual_px > 3 * usual_px;
    testimony.log_residuals += std::log(link.residual_px);
  }
  return testimony;
}

}  // namespace

Blame blame_cameras(std::span<const CameraLink> links) {
  std::set<int> sound, removed;
  for (const CameraLink& link : links) sound.insert({link.first, link.second});
  const auto counts = [&](const CameraLink& link) {
    return link.is_broken && sound.contains(link.first) && sound.contains(link.second);
  };
  while (std::ranges::any_of(links, counts)) {
    const int worst = std::ranges::max(sound, {}, [&](int camera) {
      const Testimony testimony = testimony_on(camera, links, sound);
      return std::tuple(testimony.broken, testimony.broken == 1 ? testimony.log_residuals : 0,
                        camera);
    });
    sound.erase(worst);
    removed.insert(worst);
  }
  Blame blame;
  for (const int camera : removed) {
    const Testimony testimony = testimony_on(camera, links, sound);
    if (testimony.broken == 0 || (testimony.raised < 2 && testimony.links > 2)) {
      sound.insert(camera);
      continue;
    }
    blame.suspects.push_back(camera);
    if (testimony.raised < 2 && testimony.links == 2) blame.is_certain = false;
  }
  blame.sound = {sound.begin(), sound.end()};
  return blame;
}

}  // namespace recto
