// libjpeg's compressor, writing to memory.
#pragma once

#include <cstdio>
#include <cstdlib>
#include <string>

// It needs <cstdio> first.
#include <jpeglib.h>

namespace recto::test {

struct MemoryJpeg : jpeg_compress_struct {
  MemoryJpeg() : jpeg_compress_struct{} {
    err = jpeg_std_error(&errors_);
    jpeg_create_compress(this);
    jpeg_mem_dest(this, &bytes_, &size_);
  }
  MemoryJpeg(const MemoryJpeg&) = delete;
  MemoryJpeg& operator=(const MemoryJpeg&) = delete;

  ~MemoryJpeg() {
    jpeg_destroy_compress(this);
    std::free(bytes_);
  }

  std::string finish() {
    jpeg_finish_compress(this);
    return {bytes_, bytes_ + size_};
  }

 private:
  jpeg_error_mgr errors_{};
  unsigned char* bytes_ = nullptr;
  unsigned long size_ = 0;
};

}  // namespace recto::test
