// A wall 4 m long and 2.5 m high at y = 0, and a red panel 1 m before it, in three photos with the
// exposures 0.7, 1.0 and 1.3. Each part of the wall is in at least one of them.
#pragma once

#include "examples/panels.hpp"
#include "tests/pipeline/models/job_folder.hpp"

namespace recto::test {

inline constexpr GeneratedCamera site_camera{
    720, 480, {.fx = 800, .fy = 800, .cx = 359.5, .cy = 239.5}};
inline const Shot site_shots[] = {
    {"left.png", site_camera, {-0.5, -5.4, 1.5}, {1.8, 0, 1.25}, 0.7F},
    {"middle.png", site_camera, {2, -5.8, 1.3}, {2, 0, 1.25}, 1},
    {"right.png", site_camera, {4.5, -5.4, 1.1}, {2.2, 0, 1.25}, 1.3F}};

inline const std::string site_control = "[control]\ngroups = 'groups.csv'\n";
inline const std::string wall_mosaic =
    "[[surface]]\ngroup = 'wall'\nmosaic = true\npixel_size = 0.01\n"
    "perimeter = ['A', 'B', 'C', 'D']\n";
inline const std::string panel_plane = "[[surface]]\ngroup = 'panel'\nmosaic = true\n";
inline const std::string site_mesh =
    "[[surface]]\nname = 'site'\nkind = 'mesh'\nmesh = 'site.obj'\npixel_size = 0.01\n";
inline const std::string wall_view =
    "[[view]]\nname = 'wall'\ndirection = [0, 1, 0]\ndepth = [-0.5, 0.5]\n";

[[nodiscard]] Rgb wall_colour(double x, double z);
[[nodiscard]] std::vector<Panel> site_panels();

struct WallFigures {
  explicit WallFigures(const Placed& image);

  double red_share = 0, empty_share = 0;
  double brightness = 0;  // As a factor on the truth.
  double unevenness = 0;  // The range of that factor over squares of 25 cm, as a share of its mean.
  double detail = 0;      // The correlation of the differences between neighbouring pixels.
};

class PanelSite : public JobFolder {
 protected:
  PanelSite();

  void write_photo(const std::string& file, const Shot& shot, const Scenery& scenery) const;
};

}  // namespace recto::test
