recto_module(recto_cli . SOURCES *.cpp init/*.cpp
  PUBLIC recto_pipeline recto_workloads
  PRIVATE recto_studio CLI11::CLI11 TBB::tbb PkgConfig::codecs)

add_executable(recto main/main.cpp)
target_link_libraries(recto PRIVATE recto_cli glog::glog)
