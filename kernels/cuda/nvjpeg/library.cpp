#include "kernels/cuda/nvjpeg/library.hpp"

#include <dlfcn.h>

#include <string>

#include "kernels/cuda/cuda_backend.hpp"

namespace recto {
namespace {

std::string nvjpeg_file() { return "libnvjpeg.so." + std::to_string(NVJPEG_VER_MAJOR); }

// On the system's search path, beside the program, or in the CUDA Toolkit's usual folder.
void* load_nvjpeg() {
  for (const char* folder : {"", "$ORIGIN/", "/usr/local/cuda/lib64/"}) {
    if (void* found = dlopen((folder + nvjpeg_file()).c_str(), RTLD_NOW | RTLD_LOCAL)) return found;
  }
  return nullptr;
}

void* nvjpeg_library() {
  static void* const library = load_nvjpeg();
  return library;
}

}  // namespace

void* nvjpeg_function(const char* name) {
  if (!has_nvjpeg()) throw DeviceError(nvjpeg_file() + " is not installed");
  void* const function = dlsym(nvjpeg_library(), name);
  if (function == nullptr) throw DeviceError(std::string("this nvJPEG has no ") + name);
  return function;
}

void check_nvjpeg(nvjpegStatus_t status, const char* function) {
  if (status == NVJPEG_STATUS_SUCCESS) return;
  cudaGetLastError();
  throw DeviceError(std::string(function) + " failed with status " + std::to_string(status));
}

nvjpegImage_t for_nvjpeg(std::span<const ImageView> planes) {
  nvjpegImage_t image{};
  for (std::size_t i = 0; i < planes.size(); ++i) {
    image.channel[i] = const_cast<std::uint8_t*>(planes[i].data);
    image.pitch[i] = planes[i].stride;
  }
  return image;
}

bool has_nvjpeg() { return nvjpeg_library() != nullptr; }

std::string nvjpeg_version() {
  int major = 0, minor = 0;
  CALL_NVJPEG(nvjpegGetProperty, MAJOR_VERSION, &major);
  CALL_NVJPEG(nvjpegGetProperty, MINOR_VERSION, &minor);
  return "nvJPEG " + std::to_string(major) + "." + std::to_string(minor);
}

}  // namespace recto
