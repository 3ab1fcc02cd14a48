// nvJPEG's functions, found at run time, so that the program starts without the library.
#pragma once

#include <nvjpeg.h>

#include <memory>
#include <span>
#include <type_traits>

#include "kernels/shared/pixels.hpp"

namespace recto {

// Throws DeviceError if the library or the function is missing.
[[nodiscard]] void* nvjpeg_function(const char* name);

void check_nvjpeg(nvjpegStatus_t status, const char* function);

// The function of that name, with the type that nvjpeg.h gives it.
#define NVJPEG_FUNCTION(name)                                                               \
  ([] {                                                                                     \
    static auto* const found = reinterpret_cast<decltype(&(name))>(nvjpeg_function(#name)); \
    return found;                                                                           \
  }())

#define CALL_NVJPEG(name, ...) check_nvjpeg(NVJPEG_FUNCTION(name)(__VA_ARGS__), #name)

// Owns a handle. Its deleter is the library's function that destroys it.
template <typename Handle>
using NvjpegOwner = std::unique_ptr<std::remove_pointer_t<Handle>, nvjpegStatus_t (*)(Handle)>;

// One of the arguments for `create` must be `&created`.
#define NEW_NVJPEG(Handle, destroy, create, ...)   \
  [&] {                                            \
    const auto deleter = NVJPEG_FUNCTION(destroy); \
    Handle created = nullptr;                      \
    CALL_NVJPEG(create, __VA_ARGS__);              \
    return NvjpegOwner<Handle>(created, deleter);  \
  }()

[[nodiscard]] nvjpegImage_t for_nvjpeg(std::span<const ImageView> planes);

}  // namespace recto
