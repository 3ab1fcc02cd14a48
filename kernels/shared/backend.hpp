// What a device can do. The CPU and CUDA backends run the same shared kernels behind it.
#pragma once

#include <memory>
#include <stdexcept>
#include <string>

#include "kernels/shared/pixels.hpp"

namespace recto {

struct WarpSource;          // kernels/shared/warp.hpp
struct WarpTile;            // kernels/shared/warp.hpp
struct TexelBatch;          // kernels/shared/texel_batch.hpp
struct TriangulationBatch;  // kernels/shared/triangulation_batch.hpp
struct EpipolarSearch;      // kernels/shared/epipolar_search.hpp
struct DescriptorSearch;    // kernels/shared/descriptor_search.hpp
struct HeightSweep;         // kernels/shared/height_sweep.hpp

// The device failed or ran out of memory. The input may be fine, so the CPU can still try.
class DeviceError : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

// A handle on pixels that a backend's kernels read. With `memory` they are on its device, and stay
// there while a copy of the handle lives. Without, they are the host's, and a GPU copies them for
// each call.
struct DeviceImage {
  ImageView pixels;
  std::shared_ptr<const void> memory;

  DeviceImage crop(const Rect& part) const { return {pixels.crop(part), memory}; }
};

// A batch's pointers are to host memory, and every call returns with its results complete. Any
// number of threads may call it at once.
class Backend {
 public:
  virtual ~Backend() = default;

  virtual std::string name() const = 0;

  // A GPU wants large batches, and only the part of a photo that a batch needs.
  virtual bool is_gpu() const = 0;

  // For an image that many calls will read. It stays on the host if the device reads it there as
  // well, or has no room. The backend must outlive the handle.
  virtual DeviceImage keep(ImageView on_host) { return {on_host}; }

  virtual void warp(const WarpSource& source, const WarpTile& tile) = 0;
  // The images are the batch's windows of the two. One that it does not need is empty.
  virtual void look_up(const TexelBatch& batch, const DeviceImage& depth_map,
                       const DeviceImage& photo) = 0;
  virtual void triangulate(const TriangulationBatch& batch) = 0;
  virtual void search(const EpipolarSearch& batch) = 0;
  virtual void search(const DescriptorSearch& batch) = 0;
  virtual void sweep(const HeightSweep& tile) = 0;
};

}  // namespace recto
