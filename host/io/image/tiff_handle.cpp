#include "host/io/image/tiff_handle.hpp"

#include <array>
#include <cstdio>
#include <string_view>

#include "host/base/error.hpp"
#include "host/io/image/file_reader.hpp"

namespace recto {
namespace {

TiffHandle& handle_of(thandle_t pointer) { return *static_cast<TiffHandle*>(pointer); }

}  // namespace

// "m" is no mapping; "c" leaves strips as the file has them.
TiffHandle::TiffHandle(const File& file, std::uint64_t offset) : file_(file) {
  open("rmc");
  go_to(offset);
}

TiffHandle::TiffHandle(File& file, bool big_tiff) : file_(file), written_file_(&file) {
  open(big_tiff ? "w8" : "w");
}

void TiffHandle::open(const char* mode) {
  const std::unique_ptr<TIFFOpenOptions, decltype(&TIFFOpenOptionsFree)> options(
      TIFFOpenOptionsAlloc(), TIFFOpenOptionsFree);
  const auto on_error = [](TIFF*, void* self, const char* module, const char* format,
                           va_list list) {
    handle_of(self).note(module, format, list, true);
    return 1;
  };
  const auto on_warning = [](TIFF*, void* self, const char* module, const char* format,
                             va_list list) {
    handle_of(self).note(module, format, list, false);
    return 1;
  };
  TIFFOpenOptionsSetErrorHandlerExtR(options.get(), on_error, this);
  TIFFOpenOptionsSetWarningHandlerExtR(options.get(), on_warning, this);

  const auto read = [](thandle_t self, void* bytes, tmsize_t count) {
    return handle_of(self).transfer(bytes, count, false);
  };
  const auto write = [](thandle_t self, void* bytes, tmsize_t count) {
    return handle_of(self).transfer(bytes, count, true);
  };
  const auto seek = [](thandle_t self, toff_t offset, int whence) -> toff_t {
    TiffHandle& handle = handle_of(self);
    if (whence == SEEK_CUR) offset += handle.position_;
    if (whence == SEEK_END) offset += handle.file_.size();
    return handle.position_ = offset;
  };
  const auto close = [](thandle_t) { return 0; };
  const auto size = [](thandle_t self) -> toff_t { return handle_of(self).file_.size(); };
  tiff_.reset(TIFFClientOpenExt("TIFF", mode, this, read, write, seek, close, size, nullptr,
                                nullptr, options.get()));
  check_directory(tiff_ != nullptr);
}

void TiffHandle::go_to(std::uint64_t offset) {
  if (offset == 0 || offset == directory_offset()) return;
  check_directory(TIFFSetSubDirectory(get(), offset) == 1);
}

// What libtiff got over in reading a directory must not be blamed for a later failure.
void TiffHandle::check_directory(bool is_read) {
  check(is_read);
  message_.clear();
  read_past_end_ = false;
}

// A failure waits for check(), so that libtiff can clean up after it.
tmsize_t TiffHandle::transfer(void* bytes, tmsize_t count, bool is_write) {
  try {
    tmsize_t done = count;
    if (is_write) {
      written_file_->write_at(position_, bytes, count);
    } else {
      const bool is_offset = position_ < std::uint64_t{1} << 62;
      done = is_offset ? file_.read_at(position_, bytes, count) : 0;
    }
    read_past_end_ |= done < count;
    position_ += done;
    return done;
  } catch (const Error&) {
    file_failure_ = std::current_exception();
    return -1;
  }
}

void TiffHandle::note(const char* module, const char* format, va_list arguments, bool is_error) {
  const std::string_view source = module != nullptr ? module : "";
  // These codecs complain, make up the pixels and report success.
  const bool is_damage =
      source == "JPEGLib" || source == "PackBitsDecode" || source.starts_with("Fax");
  codec_saw_damage_ |= is_damage;
  if (!is_error && !is_damage) return;
  std::array<char, 256> text{};
  std::vsnprintf(text.data(), text.size(), format, arguments);
  message_ = text.data();
}

void TiffHandle::check(bool succeeded) const {
  if (file_failure_) std::rethrow_exception(file_failure_);
  if (succeeded && !codec_saw_damage_) return;
  if (written_file_ != nullptr) throw std::runtime_error("libtiff: " + message_);
  if (read_past_end_) throw_truncated(file_);
  throw_damaged(file_, message_.empty() ? "libtiff cannot read it" : message_);
}

}  // namespace recto
