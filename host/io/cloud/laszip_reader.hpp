// LAZ through LASzip, which is loaded when a file first needs it.
#pragma once

#include <cstdint>
#include <filesystem>
#include <memory>

namespace recto {

// The start of LASzip's laszip_point. Few systems package its header, and the library's name fixes
// its layout.
struct LaszipPoint {
  std::int32_t x, y, z;
  std::uint16_t intensity;
  std::uint8_t returns, class_and_flags;  // As in point format 0.
  std::uint8_t scan_angle, user_data;
  std::uint16_t source, extended_scan_angle;
  std::uint8_t extended_flags, extended_class;
};

// For one thread at a time.
class LaszipReader {
 public:
  // Throws if LASzip is not installed.
  explicit LaszipReader(std::filesystem::path file);

  void seek(std::uint64_t index);
  // Valid until the next call.
  const LaszipPoint& next();

 private:
  void check(int status) const;

  std::filesystem::path file_;
  std::shared_ptr<void> handle_;
  LaszipPoint* point_ = nullptr;
};

}  // namespace recto
