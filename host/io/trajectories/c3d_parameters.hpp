// The start of a C3D file (c3d.org): a header block, and parameters in groups.
#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "host/base/file.hpp"

namespace recto {

inline constexpr std::uint64_t c3d_block_size = 512;

// It decides how numbers are stored. MIPS has the highest byte first, and DEC has VAX floats.
enum class C3dProcessor { intel = 84, dec, mips };

[[nodiscard]] std::uint16_t c3d_word(const char* bytes, C3dProcessor processor);
[[nodiscard]] float c3d_float(const char* bytes, C3dProcessor processor);

class C3dParameters {
 public:
  explicit C3dParameters(const File& file);

  C3dProcessor processor() const { return processor_; }
  // The header's words count from 1, as in the format's manual.
  std::uint16_t header_word(std::size_t word) const;
  float header_float(std::size_t word) const;

  // A name is like "POINT:RATE". Whole numbers are read without a sign.
  std::optional<double> number(const std::string& name) const;
  // One that is stored as two words, the lower one first.
  std::optional<double> long_number(const std::string& name) const;
  // With those of NAME2, NAME3 and so on, in which a long list continues.
  std::vector<std::string> texts(const std::string& name) const;

 private:
  struct Parameter {
    int type = 0;  // The bytes of each value, or -1 for letters.
    std::size_t text_length = 0, text_count = 0;
    std::string data;
  };

  void read_records(std::string_view section, const std::filesystem::path& file);

  std::string header_;
  C3dProcessor processor_ = C3dProcessor::intel;
  std::map<std::string, Parameter> parameters_;
};

}  // namespace recto
