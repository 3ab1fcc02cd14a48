#include "host/detect/boards/marker_reading.hpp"

#include <Eigen/Geometry>
#include <algorithm>
#include <numbers>
#include <set>

#include "host/detect/boards/marker_codes.hpp"

namespace recto {
namespace {

// One of the eight ways in which a lattice can lie on the board, about their origins.
struct Lie {
  int way = 0;

  Eigen::Vector2d on_board(Eigen::Vector2d place) const {
    if ((way & 4) != 0) place.reverseInPlace();
    return {(way & 1) != 0 ? -place.x() : place.x(), (way & 2) != 0 ? -place.y() : place.y()};
  }
  bool is_mirrored() const { return turn(on_board({1, 0}), on_board({0, 1})) < 0; }
};

struct Numbering {
  int way = 0;
  bool starts_white = false;  // As OpenCV before 4.6 began a board of even rows.
  int right = 0, down = 0;

  Eigen::Vector2d on_board(const Eigen::Vector2d& place) const {
    return Lie{way}.on_board(place) + Eigen::Vector2d(right, down);
  }
  auto operator<=>(const Numbering&) const = default;
};

struct ReadSquare {
  Eigen::Vector2d middle;
  bool is_bright = false;
  // With each id's code (a row) in each lie (a column), as if the square were white.
  Eigen::MatrixXf correlations;
};

void standardise(Eigen::VectorXf& levels) {
  levels.array() -= levels.mean();
  levels.normalize();
}

std::optional<ReadSquare> read_square(const GreyPyramid& photo, const Lattice& lattice,
                                      const LatticeNode& node, const Eigen::MatrixXf& codes,
                                      double marker_share) {
  ReadSquare square{{node[0] + 0.5, node[1] + 0.5},
                    ((node[0] + node[1]) % 2 == 0) == lattice.starts_bright};
  std::optional<Eigen::Matrix3d> mapping = lattice.photo_from_lattice(square.middle, 1.5);
  if (!mapping) mapping = lattice.photo_from_lattice(square.middle, 2.5);
  if (!mapping) return std::nullopt;
  const int side = int(std::lround(std::sqrt(codes.cols())));
  const double bit = marker_share / (side + 2), centre = (side - 1) / 2.0;
  const auto px_of = [&](double x, double y) -> Eigen::Vector2d {
    const Eigen::Vector2d place = square.middle + bit * Eigen::Vector2d(x, y);
    return (*mapping * place.homogeneous()).hnormalized();
  };
  const double bit_px =
      std::min((px_of(1, 0) - px_of(0, 0)).norm(), (px_of(0, 1) - px_of(0, 0)).norm());
  if (!(bit_px > 0.5)) return std::nullopt;
  const int level = int(std::clamp<double>(std::log2(bit_px / 3), 0, photo.top_level()));
  Eigen::MatrixXf seen(codes.cols(), 8);
  for (int at = 0; at < side * side; ++at) {
    const int column = at % side, row = at / side;
    const Eigen::Vector2d place(column - centre, row - centre);
    const Eigen::Vector2d px = px_of(place.x(), place.y()) / level_step(level);
    if (!holds(photo[level], px)) return std::nullopt;
    const float grey = interpolate(photo[level], px);
    for (int way = 0; way < 8; ++way) {
      const Eigen::Vector2d printed = Lie{way}.on_board(place).array() + centre;
      seen(std::lround(printed.y() * side + printed.x()), way) = square.is_bright ? grey : -grey;
    }
  }
  square.correlations.resize(codes.rows(), 8);
  for (int way = 0; way < 8; ++way) {
    Eigen::VectorXf levels = seen.col(way);
    standardise(levels);
    square.correlations.col(way) = codes.lazyProduct(levels);
  }
  return square;
}

class MarkerJudge {
 public:
  MarkerJudge(const GreyPyramid& photo, const Lattice& lattice, const CharucoBoard& board)
      : board_(board), codes_(aruco_bits(board.dictionary, (board.columns * board.rows + 1) / 2)) {
    for (auto code : codes_.rowwise()) {
      Eigen::VectorXf levels = code.transpose();
      standardise(levels);
      code = levels.transpose();
    }
    std::set<LatticeNode> nodes;
    for (const auto& [node, px] : lattice.corners) {
      for (int at = 0; at < 4; ++at) nodes.insert({node[0] - at % 2, node[1] - at / 2});
    }
    for (const LatticeNode& node : nodes) {
      if (auto square = read_square(photo, lattice, node, codes_, board.marker_share)) {
        squares_.push_back(std::move(*square));
      }
    }
  }

  // Each marker that can almost be read proposes one. The flag tells if its square is bright.
  std::set<std::pair<Numbering, bool>> proposals() const {
    std::set<std::pair<Numbering, bool>> all;
    for (const ReadSquare& square : squares_) {
      const float least = std::max(square.correlations.maxCoeff() - 0.1F, 0.65F);
      for (int place = 0; place < board_.columns * board_.rows; ++place) {
        const int column = place % board_.columns, row = place / board_.columns;
        const bool starts_white = (column + row) % 2 == 0;
        const std::optional<int> id = id_at(column, row, starts_white);
        if (!id || (starts_white && board_.rows % 2 != 0)) continue;
        for (int way = 0; way < 8; ++way) {
          if (square.correlations(*id, way) < least) continue;
          const Eigen::Vector2d shift =
              Eigen::Vector2d(column + 0.5, row + 0.5) - Lie{way}.on_board(square.middle);
          all.emplace(Numbering{way, starts_white, int(shift.x()), int(shift.y())},
                      square.is_bright);
        }
      }
    }
    return all;
  }

  // The logarithm of how much likelier the squares are with this numbering than by chance.
  double evidence(const Numbering& numbering) const {
    constexpr double cost_of_unread = 2;
    const double bits = double(codes_.cols()), most = bits * std::numbers::ln2;
    double sum = 0;
    for (const ReadSquare& square : squares_) {
      const Eigen::Vector2d place = numbering.on_board(square.middle).array().floor();
      const std::optional<int> id = id_at(int(place.x()), int(place.y()), numbering.starts_white);
      if (!id) continue;
      const double fit = std::clamp<double>(square.correlations(*id, numbering.way), 0, 0.999);
      sum += std::min(-(bits - 2) / 2 * std::log(1 - fit * fit), most) - cost_of_unread;
      // It is clearly another marker, as on a board of other columns.
      if (fit < 0.7 && square.correlations.col(numbering.way).maxCoeff() > 0.93) sum -= most;
    }
    return sum;
  }

 private:
  // Markers fill the white squares row by row.
  std::optional<int> id_at(int column, int row, bool starts_white) const {
    if (column < 0 || row < 0 || column >= board_.columns || row >= board_.rows) return {};
    if (((column + row) % 2 == 0) != starts_white) return {};
    const int id = (row * board_.columns + column) / 2;
    return id < codes_.rows() ? std::optional(id) : std::nullopt;
  }

  const CharucoBoard& board_;
  Eigen::MatrixXf codes_;
  std::vector<ReadSquare> squares_;
};

}  // namespace

NumberedLattice number_by_markers(const GreyPyramid& photo, const Lattice& lattice,
                                  const CharucoBoard& board) {
  // Two clear markers of 4 x 4 bits pass, and one does not.
  constexpr double least_evidence = 16, least_lead = 7;
  const MarkerJudge judge(photo, lattice, board);
  std::pair<Numbering, bool> best;
  double most = 0, second = 0;
  for (const auto& proposal : judge.proposals()) {
    const double evidence = judge.evidence(proposal.first);
    second = std::max(second, std::min(evidence, most));
    if (evidence > most) most = evidence, best = proposal;
  }
  NumberedLattice found;
  if (most < least_evidence || most - second < least_lead) return found;
  found.is_mirrored = Lie{best.first.way}.is_mirrored();
  found.is_inverted = !best.second;
  for (const auto& [node, px] : lattice.corners) {
    const Eigen::Vector2d place = best.first.on_board({node[0], node[1]});
    const int column = int(place.x()), row = int(place.y());
    if (column < 1 || row < 1 || column >= board.columns || row >= board.rows) continue;
    found.corners.push_back({(row - 1) * (board.columns - 1) + column - 1, place, px});
  }
  std::ranges::sort(found.corners, {}, &BoardCorner::id);
  return found;
}

}  // namespace recto
