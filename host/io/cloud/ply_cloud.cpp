// The vertices of a PLY file. Whatever follows them, such as faces, is not read.
#include <fmt/core.h>

#include <array>
#include <utility>

#include "host/io/cloud/formats.hpp"
#include "host/io/mesh/ply_file.hpp"
#include "host/io/table/cell.hpp"
#include "host/io/table/row_splitter.hpp"
#include "host/io/table/text_file.hpp"

namespace recto {
namespace {

struct PlyCoordinate {
  const PlyType* type = nullptr;
  std::size_t place = 0, offset = 0;  // Among a record's numbers, and its bytes.
};

struct PlyVertexLayout {
  std::array<PlyCoordinate, 3> axes;
  std::size_t numbers = 0, bytes = 0;
};

// Nothing if a list gives the records different lengths.
std::optional<PlyVertexLayout> ply_vertex_layout(const PlyFile& ply, const PlyElement& vertices) {
  PlyVertexLayout layout;
  for (const PlyProperty& property : vertices.properties) {
    if (property.count_type != nullptr) return std::nullopt;
    if (property.name == "x" || property.name == "y" || property.name == "z")
      layout.axes[property.name[0] - 'x'] = {property.type, layout.numbers, layout.bytes};
    ++layout.numbers;
    layout.bytes += property.type->bytes;
  }
  for (const PlyCoordinate& axis : layout.axes) {
    if (axis.type == nullptr) ply.fail("the vertices have no x, y and z");
  }
  return layout;
}

void load_ply_axis(const PlyType& type, std::endian order, const char* first, std::size_t stride,
                   int axis, std::span<Eigen::Vector3d> points) {
  const auto load_all = [&](auto load) {
    for (std::size_t i = 0; i < points.size(); ++i) points[i][axis] = load(first + i * stride);
  };
  if (order == std::endian::big) {
    load_all([&](const char* stored) {
      std::array<char, 8> bytes{};
      std::reverse_copy(stored, stored + type.bytes, bytes.begin());
      return type.load(bytes.data());
    });
  } else if (type.name == "double") {
    load_all([](const char* stored) { return little_endian_at<double>(stored); });
  } else if (type.name == "float") {
    load_all([](const char* stored) { return little_endian_at<float>(stored); });
  } else {
    load_all(type.load);
  }
}

void read_binary_vertices(const File& file, const CloudRecords& records, std::endian order,
                          const PlyVertexLayout& layout, const CloudDigest& digest) {
  const auto decode = [&](std::span<const char> bytes, std::uint64_t first,
                          std::vector<Eigen::Vector3d>& points) {
    points.resize(bytes.size() / layout.bytes);
    for (int axis = 0; axis < 3; ++axis) {
      const PlyCoordinate& stored = layout.axes[axis];
      load_ply_axis(*stored.type, order, &bytes[stored.offset], layout.bytes, axis, points);
    }
    for (std::size_t i = 0; i < points.size(); ++i) {
      if (!is_sound_point(points[i]))
        throw_unsound_point({file.path()}, fmt::format("vertex {}", first + i + 1));
    }
  };
  read_cloud_records(file, records, decode, digest);
}

// Cuts the text after so many lines that are not blank, and returns how many it has.
std::int64_t keep_ply_rows(std::string& text, std::int64_t most) {
  const char line_end = text.find('\n') == text.npos ? '\r' : '\n';
  std::int64_t rows = 0;
  std::size_t at = 0;
  for (; rows < most; ++rows) {
    at = text.find_first_not_of(" \t\r\n", at);
    if (at == text.npos) return rows;
    at = std::min(text.find(line_end, at), text.size());
  }
  text.resize(at);
  return rows;
}

Eigen::Vector3d ply_vertex_of(const RowSplitter& row, const PlyVertexLayout& layout,
                              const File& file) {
  if (row.cells().size() < layout.numbers) {
    throw_damaged_cloud({file.path(), row.line()},
                        "the line has fewer numbers than the header says");
  }
  Eigen::Vector3d point;
  for (int axis = 0; axis < 3; ++axis)
    point[axis] = parse_number(row.cells()[layout.axes[axis].place]).value_or(NAN);
  if (!is_sound_point(point)) throw_unsound_point({file.path(), row.line()}, "this vertex");
  return point;
}

void read_text_vertices(const File& file, TextPosition start, std::int64_t count,
                        const PlyVertexLayout& layout, const CloudDigest& digest) {
  BlockReader blocks(file.path(), start, cloud_piece_bytes);
  std::int64_t left = count;
  read_cloud_pieces([&]() -> PieceWork {
    if (left == 0) return {};
    std::optional<TextBlock> next = blocks.next();
    if (!next) {
      return [&, found = count - std::exchange(left, 0)]() -> Delivery {
        throw_damaged_cloud({file.path()},
                            fmt::format("the file ends after {} of its {} vertices", found, count));
      };
    }
    left -= keep_ply_rows(next->text, left);
    return [&, block = std::make_shared<TextBlock>(std::move(*next))] {
      std::vector<Eigen::Vector3d>& points = empty_cloud_piece();
      for (RowSplitter row(block->text, runs_of_spaces, block->first_line); row.next();)
        points.push_back(ply_vertex_of(row, layout, file));
      return digest(points);
    };
  });
}

void read_uneven_vertices(PlyFile& ply, PlyElement& vertices, const CloudDigest& digest) {
  std::vector<Eigen::Vector3d> points;
  ply.for_each_vertex(vertices, [&](const Eigen::Vector3d& point) {
    points.push_back(point);
    if (points.size() * sizeof point < cloud_piece_bytes) return;
    digest(points)();
    points.clear();
  });
  digest(points)();
}

}  // namespace

void read_ply_cloud(const File& file, const CloudDigest& digest) {
  PlyFile ply(file.path());
  for (PlyElement& element : ply.elements()) {
    if (element.name != "vertex") {
      ply.skip(element);
      continue;
    }
    const std::uint64_t offset = file.size() - ply.cursor().bytes_left();
    const std::optional<PlyVertexLayout> layout = ply_vertex_layout(ply, element);
    if (!layout) {
      read_uneven_vertices(ply, element, digest);
    } else if (const std::optional<std::endian> order = ply.order()) {
      read_binary_vertices(file, {offset, std::uint64_t(element.count), layout->bytes}, *order,
                           *layout, digest);
    } else {
      read_text_vertices(file, {offset, ply.cursor().line_number() + 1}, element.count, *layout,
                         digest);
    }
    return;
  }
}

}  // namespace recto
