// The records are those of PKWARE's APPNOTE.TXT, sections 4.3 and 4.5.3.
#include "studio/zip.hpp"

#include <libdeflate.h>
#include <sys/stat.h>

#include <algorithm>
#include <ctime>

namespace recto::studio {
namespace {

using U16 = std::uint16_t;
using U32 = std::uint32_t;
using U64 = std::uint64_t;

constexpr U16 zip64_version = 45, made_on_unix = 3 << 8, has_utf8_name = 1 << 11, zip64_field = 1;
constexpr U32 in_zip64_field = UINT32_MAX, plain_file_mode = U32{S_IFREG | 0644} << 16;

template <typename... Numbers>
std::string zip_fields(Numbers... numbers) {
  std::string bytes;
  (bytes.append(reinterpret_cast<const char*>(&numbers), sizeof numbers), ...);
  return bytes;
}

U32 dos_time_of(const File& file) {
  struct stat status {};
  std::tm local{};
  if (fstat(file.descriptor(), &status) == 0) localtime_r(&status.st_mtime, &local);
  return U32(std::max(local.tm_year - 80, 0)) << 25 | (local.tm_mon + 1) << 21 |
         local.tm_mday << 16 | local.tm_hour << 11 | local.tm_min << 5 | local.tm_sec / 2;
}

bool pass_in_pieces(const File& file, U64 size, const ByteSink& sink) {
  std::string piece;
  for (U64 at = 0; at < size; at += piece.size()) {
    piece.resize(std::min(size - at, U64{1} << 20));
    if (file.read_at(at, piece.data(), piece.size()) < piece.size() || !sink(piece)) return false;
  }
  return true;
}

}  // namespace

bool write_zip(std::span<const ZipEntry> entries, const ByteSink& sink) {
  std::string directory;
  U64 offset = 0;
  for (const auto& [name, path] : entries) {
    const File file = File::open(path);
    const U64 size = file.size();
    U32 crc = 0;
    const auto add_to_crc = [&](std::string_view piece) {
      crc = libdeflate_crc32(crc, piece.data(), piece.size());
      return true;
    };
    if (!pass_in_pieces(file, size, add_to_crc)) return false;

    const std::string shared = zip_fields(zip64_version, has_utf8_name, U16{0}, dos_time_of(file),
                                          crc, in_zip64_field, in_zip64_field, U16(name.size()));
    std::string header = zip_fields(U32{0x04034b50});
    header.append(shared).append(zip_fields(U16{20})).append(name);
    header += zip_fields(zip64_field, U16{16}, size, size);
    if (!sink(header) || !pass_in_pieces(file, size, sink)) return false;

    directory.append(zip_fields(U32{0x02014b50}, U16{made_on_unix | zip64_version})).append(shared);
    directory += zip_fields(U16{28}, U16{0}, U16{0}, U16{0}, plain_file_mode, in_zip64_field);
    directory.append(name).append(zip_fields(zip64_field, U16{24}, size, size, offset));
    offset += header.size() + size;
  }
  const U64 count = entries.size(), length = directory.size();
  directory += zip_fields(U32{0x06064b50}, U64{44}, zip64_version, zip64_version, U32{0}, U32{0},
                          count, count, length, offset);
  directory += zip_fields(U32{0x07064b50}, U32{0}, offset + length, U32{1});
  directory += zip_fields(U32{0x06054b50}, U16{0}, U16{0}, U16{UINT16_MAX}, U16{UINT16_MAX},
                          in_zip64_field, in_zip64_field, U16{0});
  return sink(directory);
}

}  // namespace recto::studio
