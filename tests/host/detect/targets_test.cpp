#include <gmock/gmock.h>

#include <fstream>
#include <map>
#include <opencv2/aruco.hpp>
#include <opencv2/imgproc.hpp>

#include "host/detect/aruco.hpp"
#include "host/detect/boards/board_search.hpp"
#include "host/io/image/photo_reader.hpp"
#include "tests/host/detect/scenes.hpp"
#include "tests/support/errors.hpp"
#include "tests/support/folders.hpp"

namespace recto::test {
namespace {

using testing::HasSubstr;
using testing::IsEmpty;

constexpr int square_px = 120, paper_margin_px = 120, marker_px = 90;

void print_marker(cv::Mat& paper, int id, cv::Point corner) {
  cv::Mat marker;
  cv::aruco::drawMarker(cv::aruco::getPredefinedDictionary(cv::aruco::DICT_4X4_100), id, marker_px,
                        marker);
  cv::Mat(marker * 0.75 + 30).copyTo(paper({corner, marker.size()}));
}

cv::Mat print_board(int columns, int rows, bool with_markers, bool starts_white = false) {
  cv::Mat paper(rows * square_px + 2 * paper_margin_px, columns * square_px + 2 * paper_margin_px,
                CV_8U, 221.0);
  for (int at = 0, id = 0; at < columns * rows; ++at) {
    const cv::Point corner(paper_margin_px + at % columns * square_px,
                           paper_margin_px + at / columns * square_px);
    if (((at % columns + at / columns) % 2 == 0) != starts_white) {
      paper({corner, cv::Size(square_px, square_px)}) = 30;
    } else if (with_markers) {
      print_marker(paper, id++, corner + cv::Point(1, 1) * ((square_px - marker_px) / 2));
    }
  }
  return paper;
}

// Squares meet between pixels, half a pixel before the first of the next square.
double worst_corner_error_px(const std::vector<BoardCorner>& corners, int columns, const Shot& shot,
                             const cv::Mat& paper) {
  double worst = 0;
  for (const BoardCorner& corner : corners) {
    EXPECT_EQ(corner.id, (corner.on_board.y() - 1) * (columns - 1) + corner.on_board.x() - 1);
    const Eigen::Vector2d on_paper =
        (corner.on_board * square_px).array() + (paper_margin_px - 0.5);
    worst = std::max(worst, (corner.in_photo - shot.to_photo(paper, on_paper)).norm());
  }
  return worst;
}

TEST(Aruco, FindsCentresAndCornersWithoutBiasInSmallAndLargePhotos) {
  cv::Mat paper = plaster({900, 700}, 1);
  const std::vector<cv::Point> places{{100, 100}, {700, 120}, {680, 520}, {130, 500}};
  for (int id = 0; id < 4; ++id) {
    paper({places[id] - cv::Point(20, 20), cv::Size(130, 130)}) = 221;
    print_marker(paper, 10 + id, places[id]);
  }
  const std::array<Eigen::Vector2d, 4> unit_corners{{{0, 0}, {1, 0}, {1, 1}, {0, 1}}};

  for (const Shot& shot : {Shot{.zoom = 0.35, .turn_deg = 100, .slant = 0.15},
                           Shot{.size = {3400, 2400}, .zoom = 2.5, .turn_deg = -7, .blur_px = 2}}) {
    const auto markers =
        find_aruco_markers(view_of(shot.of(paper)), "dict_4x4_100", std::array{10, 11, 12, 13});

    ASSERT_EQ(markers.size(), 4);
    for (const ArucoMarker& marker : markers) {
      const Eigen::Vector2d origin(places[marker.id - 10].x - 0.5, places[marker.id - 10].y - 0.5);
      const auto truth = [&](const Eigen::Vector2d& unit) {
        return shot.to_photo(paper, origin + marker_px * unit);
      };
      EXPECT_LT((marker.centre - truth({0.5, 0.5})).norm(), 0.06);
      for (int at = 0; at < 4; ++at)
        EXPECT_LT((marker.corners[at] - truth(unit_corners[at])).norm(), 0.15);
    }
  }
}

TEST(Aruco, FindsNothingInBrickwork) {
  EXPECT_THAT(find_aruco_markers(view_of(Shot().of(brickwork({800, 600}, 1, 1))), "4X4_1000"),
              IsEmpty());
}

TEST(Aruco, NamesAMarkerSeenTwiceAndTheNearestDictionary) {
  cv::Mat paper(300, 500, CV_8U, 221.0);
  for (const int x : {50, 300}) print_marker(paper, 7, {x, 100});

  EXPECT_THAT(
      error_of([&] { return find_aruco_markers(view_of(paper), "4X4_100", std::array{7}); }),
      HasSubstr("marker 7 is seen twice"));
  EXPECT_THAT(error_of([] { check_aruco_dictionary("6x6_25"); }),
              HasSubstr("nearest is \"6X6_250\""));
}

TEST(Charuco, FindsEveryCornerOfNewAndOldBoardsThroughAWideLens) {
  const Shot shot{.zoom = 0.5, .turn_deg = 200, .slant = 0.2, .k1 = -0.25};
  for (const bool is_old : {false, true}) {
    const cv::Mat paper = print_board(8, 6, true, is_old);

    const auto corners = find_board(view_of(shot.of(paper)), CharucoBoard{8, 6, 0.75, "4X4_100"});

    EXPECT_EQ(corners.size(), 35);
    EXPECT_LT(worst_corner_error_px(corners, 8, shot, paper), 0.1);
  }
}

TEST(Charuco, LeavesOutWhatIsHidden) {
  const Shot shot{.size = {2600, 1800}, .zoom = 1.9, .turn_deg = 3, .blur_px = 1.5};
  cv::Mat paper = print_board(7, 5, true);
  paper.colRange(0, 300) = 90;
  cv::circle(paper, {604, 477}, 14, 160, cv::FILLED);

  const auto corners = find_board(view_of(shot.of(paper)), CharucoBoard{7, 5, 0.75, "4X4_100"});

  EXPECT_GE(corners.size(), 18);
  EXPECT_LE(corners.size(), 20);
  EXPECT_LT(worst_corner_error_px(corners, 7, shot, paper), 0.15);
}

TEST(Charuco, NumbersADimBoardThatIsWhiteOnBlackFromEitherSide) {
  const Shot shot{.zoom = 0.3, .turn_deg = 115, .slant = 0.2, .noise = 1, .background = 20};
  const CharucoBoard board{7, 6, 0.75, "4X4_100"};
  const cv::Mat front = 40 - print_board(7, 6, true) / 8;
  cv::Mat back;
  cv::flip(front, back, 1);

  const FoundBoard seen = search_board(view_of(shot.of(front)), board, BoardEffort::quick);
  FoundBoard behind = search_board(view_of(shot.of(back)), board, BoardEffort::quick);

  EXPECT_EQ(seen.corners.size(), 30);
  EXPECT_FALSE(seen.is_mirrored);
  EXPECT_LT(worst_corner_error_px(seen.corners, 7, shot, front), 0.2);
  EXPECT_EQ(behind.corners.size(), 30);
  EXPECT_TRUE(behind.is_mirrored);
  for (BoardCorner& corner : behind.corners) {
    corner.on_board.x() = 7 - corner.on_board.x();
    corner.id += 5 - 2 * (corner.id % 6);
  }
  EXPECT_LT(worst_corner_error_px(behind.corners, 7, shot, back), 0.2);
  // A plane's image would come out mirrored.
  EXPECT_THAT(find_board(view_of(shot.of(back)), board), IsEmpty());
}

TEST(Charuco, NumbersNoOtherBoard) {
  const cv::Mat photo = Shot{.zoom = 0.5}.of(print_board(7, 5, true));
  const auto corners_of = [&](const cv::Mat& image, const CharucoBoard& board) {
    return search_board(view_of(image), board, BoardEffort::quick).corners;
  };

  EXPECT_THAT(corners_of(photo, {7, 5, 0.75, "5X5_100"}), IsEmpty());
  EXPECT_THAT(corners_of(photo, {9, 5, 0.75, "4X4_100"}), IsEmpty());
  EXPECT_THAT(corners_of(Shot{.zoom = 0.5}.of(print_board(7, 5, false)), {7, 5, 0.75, "4X4_100"}),
              IsEmpty());
  EXPECT_THAT(error_of([&] {
                return corners_of(photo, {5, 7, 0.75, "4X4_100"});
              }),
              HasSubstr("has 7 x 5 squares"));
}

TEST(Charuco, AgreesWithOpenCvOnRealPhotos) {
  const auto folder = shared_path("data/mocap/mouse-charuco-4cam");
  SKIP_WITHOUT(folder);
  std::map<std::string, std::map<int, Eigen::Vector2d>> reference;
  std::ifstream table(folder / "board_corners.csv");
  for (std::string line; std::getline(table, line);) {
    int frame = 0, id = 0;
    std::array<char, 16> camera{};
    Eigen::Vector2d px;
    // NOLINTNEXTLINE(bugprone-unchecked-string-to-number-conversion): the count is checked.
    if (std::sscanf(line.c_str(), "%d,%15[a-z],%d,%lf,%lf", &frame, camera.data(), &id, &px.x(),
                    &px.y()) == 5 &&
        frame % 9 == 0) {
      reference[cv::format("%s_%02d.jpg", camera.data(), frame)][id] = px;
    }
  }

  int listed = 0, shared = 0;
  double squares_px2 = 0;
  Eigen::Vector2d sum_px(0, 0);
  for (const auto& [name, expected] : reference) {
    const Image photo = open_photo(folder / "images" / name)->read({0, 0, 1280, 1024});
    listed += expected.size();
    for (const BoardCorner& corner :
         find_board(photo.view(), CharucoBoard{8, 11, 18.75 / 24, "4X4_1000"})) {
      if (!expected.contains(corner.id)) continue;
      ++shared;
      sum_px += corner.in_photo - expected.at(corner.id);
      squares_px2 += (corner.in_photo - expected.at(corner.id)).squaredNorm();
    }
  }
  EXPECT_GE(shared, 0.98 * listed);
  EXPECT_LT(sum_px.norm() / shared, 0.05);
  EXPECT_LT(std::sqrt(squares_px2 / shared), 0.3);  // The reference's own noise is about 0.2 px.
}

TEST(Chessboard, NumbersItsCornersFromTheBlackEndHoweverItIsTurned) {
  const cv::Mat paper = print_board(7, 6, false);
  for (const double turn_deg : {5, 95, 185, 275}) {
    const Shot shot{.size = {640, 560}, .zoom = 0.45, .turn_deg = turn_deg, .slant = 0.15};

    const auto corners = find_board(view_of(shot.of(paper)), Chessboard{7, 6});

    EXPECT_EQ(corners.size(), 30);
    EXPECT_LT(worst_corner_error_px(corners, 7, shot, paper), 0.06) << turn_deg;
  }
}

TEST(Chessboard, TakesASymmetricBoardAsUprightInALargePhoto) {
  const cv::Mat paper = print_board(5, 5, false);
  const Shot shot{.size = {3000, 2200}, .zoom = 2, .turn_deg = -30, .blur_px = 2};

  const auto corners = find_board(view_of(shot.of(paper)), Chessboard{5, 5});

  EXPECT_EQ(corners.size(), 16);
  EXPECT_LT(worst_corner_error_px(corners, 5, shot, paper), 0.1);
}

TEST(Chessboard, FindsABoardInShadeBeforeAWindow) {
  cv::Mat paper = print_board(8, 5, false);
  for (int y = 0; y < paper.rows; ++y) paper.row(y) *= 0.08 + 0.4 * y / paper.rows;
  const Shot shot{.zoom = 0.45, .turn_deg = 20, .slant = 0.2, .noise = 1, .background = 255};

  const auto corners =
      search_board(view_of(shot.of(paper)), Chessboard{8, 5}, BoardEffort::quick).corners;

  EXPECT_EQ(corners.size(), 28);
  EXPECT_LT(worst_corner_error_px(corners, 8, shot, paper), 0.15);
}

TEST(Chessboard, IsFoundInEveryRealPhotoThatShowsIt) {
  const auto folder = shared_path("data/mocap/chessboard-photos");
  SKIP_WITHOUT(folder);
  int found = 0;
  for (const auto& entry : std::filesystem::recursive_directory_iterator(folder)) {
    if (entry.path().extension() != ".jpg") continue;
    const Image photo = open_photo(entry)->read({0, 0, 1088, 1920});
    found += search_board(photo.view(), Chessboard{8, 5}, BoardEffort::quick).corners.size() >= 24;
  }
  EXPECT_EQ(found, 27);  // One of the 28 shows no board.
}

TEST(Chessboard, NeverTakesAPartForTheWhole) {
  const cv::Mat photo = Shot{.zoom = 0.5}.of(print_board(8, 6, false));

  EXPECT_THAT(error_of([&] {
                return find_board(view_of(photo), Chessboard{7, 5});
              }),
              HasSubstr("not 7 x 5"));
  EXPECT_THAT(find_board(view_of(photo), Chessboard{9, 7}), IsEmpty());
}

}  // namespace
}  // namespace recto::test
