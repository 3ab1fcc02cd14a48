// A wall at y = 0, surveyed from x = 0.2 to 5.8 and z = 0.2 to 2.8, in whatever photos a test
// takes.
#pragma once

#include "examples/panels.hpp"
#include "tests/pipeline/models/job_folder.hpp"

namespace recto::test {

class WallSite : public JobFolder {
 protected:
  struct Box {
    double left, right, low, high;
  };
  // What an image that faces along y shows in a box of x and z, in square metres.
  struct Areas {
    double red = 0, blue = 0, black = 0, blank = 0;
  };

  static constexpr const char* control = "[control]\ngroups = 'groups.csv'\n";
  static constexpr const char* cameras = "[photos]\ncameras = 'cameras.json'\n";
  static constexpr const char* mosaic = "[[surface]]\ngroup = 'wall'\nmosaic = true\n";
  static constexpr const char* elevation = "[[view]]\nname = 'view'\ndirection = [0, 1, 0]\n";
  static constexpr Box whole{0, 6, 0, 3};

  static Rgb stone(double x, double z);
  static Rgb red(double, double) { return {170, 40, 35}; }
  static Rgb blue(double, double) { return {30, 50, 160}; }
  static Panel upright(const Box& box, double y, Panel::Paint paint = stone);
  static Panel wall() { return upright({-2, 8, 0, 4}, 0); }
  static Shot shot_from(const char* name, const Eigen::Vector3d& position);

  WallSite();

  // They lie in turn before and behind `y`, by `roughness`.
  void add_points(const std::string& group, const std::vector<double>& xs,
                  const std::vector<double>& zs, double y, double roughness = 0);
  void write_photo(const std::string& file, const Shot& shot, const std::vector<Panel>& panels);
  // Writes the photo, its camera, and the marks of all the points that it shows.
  void take(const Shot& shot, const std::vector<Panel>& panels);

  Areas areas_in(const std::string& name, const Box& box) const;

 private:
  std::vector<Eigen::Vector3d> positions_;
  std::string points_ = "id,X,Y,Z\n", groups_ = "group,id,role\n", marks_ = "photo,id,x,y\n";
  Json cameras_;
};

}  // namespace recto::test
