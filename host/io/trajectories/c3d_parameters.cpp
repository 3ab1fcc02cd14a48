#include "host/io/trajectories/c3d_parameters.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <bit>
#include <cctype>
#include <cmath>
#include <cstring>

#include "host/io/trajectories/marker_labels.hpp"
#include "host/io/trajectories/trajectory_formats.hpp"

namespace recto {
namespace {

static_assert(std::endian::native == std::endian::little);

std::string bytes_at(const File& file, std::uint64_t offset, std::size_t count) {
  std::string bytes(count, '\0');
  bytes.resize(file.read_at(offset, bytes.data(), count));
  return bytes;
}

std::size_t byte_in(std::string_view bytes, std::size_t at) {
  return at < bytes.size() ? static_cast<unsigned char>(bytes[at]) : 0;
}

int signed_byte_in(std::string_view bytes, std::size_t at) {
  const int value = int(byte_in(bytes, at));
  return value < 128 ? value : value - 256;
}

[[noreturn]] void refuse_parameters(const std::filesystem::path& file, const char* fault) {
  throw Error({file}, fmt::format("its C3D parameters are {}, before the first frame", fault),
              "Copy or export the file again.");
}

}  // namespace

bool is_c3d(const std::filesystem::path& file) {
  // The second byte is the key, "P". No text has a zero byte.
  const std::string header = bytes_at(File::open(file), 0, c3d_block_size);
  return byte_in(header, 0) > 1 && byte_in(header, 1) == 80 && header.find('\0') != header.npos &&
         !header.starts_with("\x89PNG");
}

std::uint16_t c3d_word(const char* bytes, C3dProcessor processor) {
  std::uint16_t word = 0;
  std::memcpy(&word, bytes, sizeof word);
  return processor == C3dProcessor::mips ? std::rotl(word, 8) : word;
}

float c3d_float(const char* bytes, C3dProcessor processor) {
  const std::uint32_t first = c3d_word(bytes, processor), second = c3d_word(bytes + 2, processor);
  if (processor == C3dProcessor::intel) return std::bit_cast<float>(second << 16 | first);
  const std::uint32_t bits = first << 16 | second;
  if (processor == C3dProcessor::mips) return std::bit_cast<float>(bits);
  // The exponent is greater by 2 than IEEE's, and 0 means the number 0.
  return (bits >> 23 & 255) == 0 ? 0 : std::bit_cast<float>(bits) / 4;
}

C3dParameters::C3dParameters(const File& file) : header_(bytes_at(file, 0, c3d_block_size)) {
  const std::size_t first_block = byte_in(header_, 0);
  // Programs misstate the number of blocks, so the records end where they say or at the data.
  std::string section = bytes_at(file, (first_block - 1) * c3d_block_size, 4 << 20);
  if (section.size() < 4) refuse_parameters(file.path(), "cut short");
  const std::size_t processor = byte_in(section, 3);
  if (processor != 0) processor_ = C3dProcessor(processor);
  if (processor_ < C3dProcessor::intel || processor_ > C3dProcessor::mips) {
    refuse_parameters(file.path(), "damaged");
  }
  if (const std::size_t data_block = header_word(9); data_block > first_block) {
    const std::size_t size = (data_block - first_block) * c3d_block_size;
    if ((data_block - 1) * c3d_block_size > file.size())
      refuse_parameters(file.path(), "cut short");
    section.resize(std::min(section.size(), size));
  }
  read_records(section, file.path());
}

void C3dParameters::read_records(std::string_view section, const std::filesystem::path& file) {
  std::map<int, std::string> groups;  // A group may follow its parameters.
  std::vector<std::tuple<int, std::string, Parameter>> found;
  bool is_whole = true;
  for (std::size_t at = 4; byte_in(section, at) != 0 && byte_in(section, at + 1) != 0;) {
    const std::size_t name_length = std::abs(signed_byte_in(section, at));  // Negative if locked.
    const int group = signed_byte_in(section, at + 1);
    const std::size_t link = at + 2 + name_length;
    if (is_whole = link + 2 <= section.size(); !is_whole) break;
    std::string name = label_text(section.substr(at + 2, name_length));
    for (char& letter : name) letter = char(std::toupper(static_cast<unsigned char>(letter)));
    if (group < 0) {
      groups.try_emplace(-group, name);
    } else {
      Parameter parameter{.type = signed_byte_in(section, link + 2), .text_count = 1};
      const std::size_t dimensions = byte_in(section, link + 3), data = link + 4 + dimensions;
      if (is_whole = dimensions <= 7; !is_whole) break;
      parameter.text_length = dimensions > 0 ? byte_in(section, link + 4) : 1;
      for (std::size_t i = 1; i < dimensions; ++i) {
        parameter.text_count *= byte_in(section, link + 4 + i);
      }
      const std::size_t size =
          std::abs(parameter.type) * parameter.text_length * parameter.text_count;
      if (is_whole = data + size <= section.size(); !is_whole) break;
      parameter.data = section.substr(data, size);
      found.emplace_back(group, name, std::move(parameter));
      at = data + size;
    }
    const std::size_t step = c3d_word(&section[link], processor_);
    if (step == 0) break;
    if (is_whole = link + step >= at; !is_whole) break;
    at = link + step;
  }
  for (auto& [group, name, parameter] : found) {
    parameters_.try_emplace(groups[group] + ':' + name, std::move(parameter));
  }
  // Real files have rubbish after their last record, which does no harm once the points are known.
  const bool has_labels = parameters_.contains("POINT:LABELS");
  if (!is_whole && !(has_labels && parameters_.contains("POINT:UNITS"))) {
    refuse_parameters(file, "damaged");
  }
  const bool has_points = header_word(2) > 0;
  if (has_points && !has_labels && !parameters_.contains("POINT:USED"))
    refuse_parameters(file, "damaged");
}

std::uint16_t C3dParameters::header_word(std::size_t word) const {
  return c3d_word(&header_[2 * (word - 1)], processor_);
}

float C3dParameters::header_float(std::size_t word) const {
  return c3d_float(&header_[2 * (word - 1)], processor_);
}

std::optional<double> C3dParameters::number(const std::string& name) const {
  const auto found = parameters_.find(name);
  if (found == parameters_.end() || found->second.data.empty()) return std::nullopt;
  const Parameter& parameter = found->second;
  if (parameter.type == 1) return double(byte_in(parameter.data, 0));
  if (parameter.type == 2) return c3d_word(parameter.data.data(), processor_);
  if (parameter.type != 4) return std::nullopt;
  const float value = c3d_float(parameter.data.data(), processor_);
  return std::isfinite(value) ? std::optional<double>(value) : std::nullopt;
}

std::optional<double> C3dParameters::long_number(const std::string& name) const {
  const auto found = parameters_.find(name);
  if (found == parameters_.end() || found->second.type != 2 || found->second.data.size() < 4) {
    return number(name);
  }
  const char* words = found->second.data.data();
  return c3d_word(words, processor_) + 65536.0 * c3d_word(words + 2, processor_);
}

std::vector<std::string> C3dParameters::texts(const std::string& name) const {
  constexpr std::size_t most_texts = 65535;
  std::vector<std::string> texts;
  for (int part = 1;; ++part) {
    const auto found = parameters_.find(part == 1 ? name : name + std::to_string(part));
    if (found == parameters_.end() || found->second.type != -1) return texts;
    const auto& [type, length, count, data] = found->second;
    for (std::size_t i = 0; i < count && texts.size() < most_texts; ++i) {
      texts.push_back(label_text(std::string_view(data).substr(i * length, length)));
    }
  }
}

}  // namespace recto
