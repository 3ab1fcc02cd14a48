// Stands in for nvJPEG in a build without its header.
#include "kernels/cuda/cuda_backend.hpp"
#include "kernels/cuda/nvjpeg/codecs.hpp"

namespace recto {
namespace {

[[noreturn]] void throw_no_nvjpeg() { throw DeviceError("this build was made without nvJPEG"); }

}  // namespace

bool has_nvjpeg() { return false; }
std::string nvjpeg_version() { throw_no_nvjpeg(); }
std::unique_ptr<HardwareDecoder> make_hardware_decoder() { return nullptr; }
std::unique_ptr<PlaneEncoder> make_plane_encoder(Bus&) { throw_no_nvjpeg(); }

double nvjpeg_seconds_a_photo(const Gpu&, std::string_view, const JpegHeader&, CodecLoad) {
  throw_no_nvjpeg();
}

}  // namespace recto
