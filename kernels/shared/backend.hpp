// What a device can do. The CPU and CUDA backends run the same shared kernels behind it.
#pragma once

#include <stdexcept>
#include <string>

namespace recto {

struct WarpSource;          // kernels/shared/warp.hpp
struct WarpTile;            // kernels/shared/warp.hpp
struct TexelProjection;     // kernels/shared/texel_batch.hpp
struct TexelSampling;       // kernels/shared/texel_batch.hpp
struct TriangulationBatch;  // kernels/shared/triangulation_batch.hpp
struct EpipolarSearch;      // kernels/shared/epipolar_search.hpp

// The device failed or ran out of memory. The input may be fine, so the CPU can still try.
class DeviceError : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

// Every pointer is to host memory, and every call returns with its results complete. Any number of
// threads may call it at once.
class Backend {
 public:
  virtual ~Backend() = default;

  virtual std::string name() const = 0;

  // A GPU wants large batches, and only the part of a photo that a batch needs.
  virtual bool is_gpu() const = 0;

  virtual void warp(const WarpSource& source, const WarpTile& tile) = 0;
  virtual void project(const TexelProjection& batch) = 0;
  virtual void sample(const TexelSampling& batch) = 0;
  virtual void triangulate(const TriangulationBatch& batch) = 0;
  virtual void search(const EpipolarSearch& batch) = 0;
};

}  // namespace recto
