#include "pipeline/store/line_files.hpp"

namespace recto {

void for_each_line(const File& file,
                   const std::function<void(std::string_view line, std::uint64_t offset)>& visit) {
  constexpr std::size_t block_bytes = 1 << 16;
  std::string text;
  for (std::uint64_t offset = 0;;) {
    const std::size_t kept = text.size();
    text.resize(kept + block_bytes);
    text.resize(kept + file.read_at(offset + kept, text.data() + kept, block_bytes));
    if (text.size() == kept) {
      if (kept > 0) visit(text, offset);
      return;
    }
    std::size_t start = 0;
    for (auto end = text.find('\n', kept); end != text.npos; end = text.find('\n', start)) {
      visit(std::string_view(text).substr(start, end - start), offset + start);
      start = end + 1;
    }
    text.erase(0, start);
    offset += start;
  }
}

void LineFiles::add(const std::filesystem::path& path,
                    const std::function<void(std::string_view line, LinePlace)>& visit) {
  constexpr std::size_t most_open = 64;
  File file = File::open(path);
  for_each_line(file, [&](std::string_view line, std::uint64_t offset) {
    visit(line, {offset, std::uint32_t(paths_.size()), std::uint32_t(line.size())});
  });
  paths_.push_back(path);
  if (open_.size() < most_open) open_.push_back(std::move(file));
}

std::string LineFiles::line_at(LinePlace place) const {
  std::string line(place.length, '\0');
  const auto read = [&](const File& file) {
    return file.read_at(place.offset, line.data(), line.size());
  };
  line.resize(place.file < open_.size() ? read(open_[place.file])
                                        : read(File::open(paths_[place.file])));
  return line;
}

}  // namespace recto
