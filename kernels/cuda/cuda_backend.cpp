#include "kernels/cuda/cuda_backend.hpp"

#include <climits>
#include <condition_variable>
#include <exception>
#include <mutex>
#include <utility>

#include "kernels/cuda/kernels.hpp"
#include "kernels/cuda/workspace.hpp"
#include "kernels/shared/descriptor_search.hpp"
#include "kernels/shared/epipolar_search.hpp"
#include "kernels/shared/height_sweep.hpp"
#include "kernels/shared/triangulation_batch.hpp"

namespace recto {
namespace {

class CudaBackend final : public GpuBackend {
 public:
  // The workspaces may take three fifths of the card, and the driver needs some of the rest.
  explicit CudaBackend(Gpu gpu)
      : gpu_(std::move(gpu)), shared_{gpu_.index, std::int64_t(gpu_.memory_bytes / 5)} {}
  // Its members are freed on the current card.
  ~CudaBackend() override { cudaSetDevice(gpu_.index); }

  std::string name() const override {
    return "cuda:" + std::to_string(gpu_.index) + " (" + gpu_.name + ")";
  }
  const Gpu& gpu() const override { return gpu_; }
  Lease workspace() override { return lease(); }

  void limit_workspaces(int count) override {
    const std::lock_guard lock(mutex_);
    most_leased_ = count;
  }

  bool has_hardware_decoder() override {
    std::call_once(hardware_started_, [&] {
      use_gpu(gpu_.index);
      hardware_decoder_ = make_hardware_decoder();
      shared_.hardware_decoder = hardware_decoder_.get();
    });
    return hardware_decoder_ != nullptr;
  }

  DeviceImage keep(ImageView on_host) override { return lease()->keep(on_host, GpuCopy::to_card); }

  void warp(const WarpSource& source, const WarpTile& tile) override {
    const auto space = lease();
    WarpSource window = source;
    window.pixels = space->upload(source.pixels);
    space->warp_to_host(space->source_for(window, tile.filter, tile.pixels.format), tile);
    space->finish();
  }

  // The sights stay on the card between the two kernels.
  void look_up(const TexelBatch& batch, const DeviceImage& depth_map,
               const DeviceImage& photo) override {
    if (batch.count == 0) return;
    const auto space = lease();
    const auto count = std::size_t(batch.count);
    const auto on_card = [&](const DeviceImage& image) {
      return image.memory || image.pixels.data == nullptr ? image.pixels
                                                          : space->upload(image.pixels);
    };
    TexelBatch launch = with_images(batch, on_card(depth_map), on_card(photo));
    if (batch.texels == nullptr) {
      launch.sights = space->upload(batch.sights, (SightPlane::quality + 1) * count);
    } else {
      launch.texels = space->upload(batch.texels, TexelPlane::count * count);
      launch.sights = space->memory().take<float>(SightPlane::count * count);
      check_cuda(launch_projection(launch, space->stream()), "starting the projection kernel");
      space->bus().download(launch.sights, SightPlane::count * count, batch.sights);
    }
    if (batch.colours != nullptr) {
      launch.colours = space->memory().take<float>(colour_planes * count);
      check_cuda(launch_sampling(launch, space->stream()), "starting the sampling kernel");
      space->bus().download(launch.colours, colour_planes * count, batch.colours);
    }
    space->finish();
  }

  void triangulate(const TriangulationBatch& batch) override {
    if (batch.point_count == 0) return;
    const auto space = lease();
    TriangulationBatch launch = batch;
    launch.cameras = space->upload(batch.cameras, batch.camera_count);
    launch.view_inputs = space->upload(batch.view_inputs, batch.view_input_count());
    launch.view_outputs = space->memory().take<double>(batch.view_output_count());
    launch.point_outputs = space->memory().take<double>(batch.point_output_count());
    auto* const room = space->memory().take<double>(triangulation_room(batch));
    space->run_kernel("starting the triangulation kernel", [&](cudaStream_t stream) {
      return launch_triangulation(launch, room, stream);
    });
    space->bus().download(launch.view_outputs, batch.view_output_count(), batch.view_outputs);
    space->bus().download(launch.point_outputs, batch.point_output_count(), batch.point_outputs);
    space->finish();
  }

  void search(const EpipolarSearch& batch) override {
    if (batch.task_count == 0) return;
    const auto space = lease();
    EpipolarSearch launch = batch;
    launch.u = space->upload(batch.u, batch.dot_count);
    launch.v = space->upload(batch.v, batch.dot_count);
    launch.pixel_area = space->upload(batch.pixel_area, batch.dot_count);
    launch.matrices = space->upload(batch.matrices, batch.matrix_count);
    launch.tasks = space->upload(batch.tasks, batch.task_count);
    launch.neighbours = space->memory().take<float>(batch.neighbour_values());
    check_cuda(launch_epipolar_search(launch, space->stream()), "starting the matching kernel");
    space->bus().download(launch.neighbours, batch.neighbour_values(), batch.neighbours);
    space->finish();
  }

  void search(const DescriptorSearch& batch) override {
    if (batch.task_count == 0) return;
    const auto space = lease();
    const std::size_t queries = batch.query_count();
    DescriptorSearch launch = batch;
    launch.descriptors = space->upload(batch.descriptors, batch.descriptor_count);
    launch.half_squares = space->upload(batch.half_squares, batch.descriptor_count);
    launch.tasks = space->upload(batch.tasks, batch.task_count);
    launch.queries = space->upload(batch.queries, queries);
    launch.nearest = space->memory().take<std::int32_t>(queries);
    launch.second = space->memory().take<std::int32_t>(queries);
    space->run_kernel("starting the descriptor search", [&](cudaStream_t stream) {
      return launch_descriptor_search(launch, stream);
    });
    space->bus().download(launch.nearest, queries, batch.nearest);
    space->bus().download(launch.second, queries, batch.second);
    space->finish();
  }

  void sweep(const HeightSweep& tile) override {
    const auto space = lease();
    const auto cells = std::size_t(tile.cells());
    HeightSweep launch = tile;
    launch.heights = space->upload(tile.heights, tile.height_count);
    launch.rays = space->upload(tile.rays, tile.ray_floats());
    launch.quads = space->upload(tile.quads, tile.quad_count);
    launch.priors = space->upload(tile.priors, cells);
    launch.found = space->memory().take<float>(FoundPlane::count * cells);
    launch.room = space->memory().take<float>(sweep_room(tile));
    space->run_kernel("starting the sweep",
                      [&](cudaStream_t stream) { return launch_sweep(launch, stream); });
    space->bus().download(launch.found, FoundPlane::count * cells, tile.found);
    space->finish();
  }

  double kernel_seconds(const std::function<void()>& calls) override {
    shared_.kernel_seconds = 0;
    calls();
    return std::exchange(shared_.kernel_seconds, std::nullopt).value_or(0);
  }

  double copy_seconds(GpuCopy direction, std::size_t bytes) override {
    const auto space = lease();
    const auto end = [&](bool is_on_host) -> void* {
      return is_on_host ? space->file_room(bytes).data()
                        : space->memory().take<std::uint8_t>(bytes);
    };
    void *from = end(direction == GpuCopy::to_card), *to = end(direction == GpuCopy::from_card);
    return kernel_seconds([&] {
      space->run_kernel("copying", [&](cudaStream_t stream) {
        return cudaMemcpyAsync(to, from, bytes, cudaMemcpyDefault, stream);
      });
      space->finish();
    });
  }

 private:
  using Leased = std::unique_ptr<Workspace, std::function<void(GpuWorkspace*)>>;

  Leased lease() {
    use_gpu(gpu_.index);
    const auto give_back = [this, failures = std::uncaught_exceptions()](GpuWorkspace* space) {
      take_back(std::unique_ptr<Workspace>(static_cast<Workspace*>(space)),
                std::uncaught_exceptions() > failures);
    };
    std::unique_lock lock(mutex_);
    returned_.wait(lock, [&] { return leased_ < most_leased_; });
    if (idle_.empty()) idle_.push_back(std::make_unique<Workspace>(shared_));
    Leased space(idle_.back().release(), give_back);
    idle_.pop_back();
    ++leased_;
    return space;
  }

  // A failure is most often a lack of memory, so the next try finds all the idle memory freed.
  void take_back(std::unique_ptr<Workspace> space, bool has_failed) {
    cudaSetDevice(gpu_.index);
    if (has_failed || !space->recycle()) space.reset();
    const std::lock_guard lock(mutex_);
    if (has_failed) idle_.clear();
    if (space) idle_.push_back(std::move(space));
    --leased_;
    returned_.notify_one();
  }

  Gpu gpu_;
  SharedByCard shared_;
  std::once_flag hardware_started_;
  std::unique_ptr<HardwareDecoder> hardware_decoder_;
  std::mutex mutex_;  // Held only to take a workspace or give it back.
  std::condition_variable returned_;
  int leased_ = 0, most_leased_ = INT_MAX;
  std::vector<std::unique_ptr<Workspace>> idle_;
};

}  // namespace

GpuSurvey find_gpus() {
  int count = 0;
  const cudaError_t status = cudaGetDeviceCount(&count);
  if (status == cudaErrorInsufficientDriver) {
    return {.why_none = "there is no NVIDIA driver for CUDA " +
                        std::to_string(CUDART_VERSION / 1000) + " or later"};
  }
  if (status != cudaSuccess) return {.why_none = cudaGetErrorString(status)};

  GpuSurvey survey;
  cudaDriverGetVersion(&survey.driver_version);
  for (int index = 0; index < count; ++index) {
    cudaDeviceProp properties{};
    if (cudaGetDeviceProperties(&properties, index) != cudaSuccess) continue;
    survey.gpus.push_back({index, properties.name, properties.totalGlobalMem,
                           10 * properties.major + properties.minor,
                           properties.multiProcessorCount});
  }
  if (survey.gpus.empty()) survey.why_none = "the driver reports no usable GPU";
  return survey;
}

bool gpus_are_simulated() {
#ifdef RECTO_SIMULATED_CUDA
  return true;
#else
  return false;
#endif
}

std::unique_ptr<GpuBackend> make_cuda_backend(const Gpu& gpu) {
  return std::make_unique<CudaBackend>(gpu);
}

}  // namespace recto
