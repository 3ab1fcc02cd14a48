#include <hdf5.h>

#include <numeric>

#include "host/base/file.hpp"
#include "host/io/motion/pickle.hpp"
#include "tests/host/io/motion/observation_files.hpp"

namespace recto {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

class Hdf5Tracks : public test::ObservationFiles {
 protected:
  using Sizes = std::vector<hsize_t>;

  // Written by files/make.py.
  static std::filesystem::path of_pandas(const std::string& name) {
    return test::source_path("tests/host/io/motion/files") / name;
  }

  static void write_names(hid_t file, const char* name, const std::vector<const char*>& names) {
    const hsize_t count = names.size();
    const hid_t type = H5Tcopy(H5T_C_S1);
    H5Tset_size(type, H5T_VARIABLE);
    const hid_t list = H5Dcreate2(file, name, type, H5Screate_simple(1, &count, nullptr), 0, 0, 0);
    H5Dwrite(list, type, H5S_ALL, H5S_ALL, 0, static_cast<const void*>(names.data()));
    H5Dclose(list);
  }

  // Of the nodes a, b and c. The values count from 1 in the file's order, unless there are many.
  std::filesystem::path write_sleap(const Sizes& shape, const Sizes& chunk,
                                    const std::vector<const char*>& tracks,
                                    const std::string& dims = "") {
    const hid_t file = H5Fcreate((folder / "sleap.h5").c_str(), H5F_ACC_TRUNC, 0, 0);
    write_names(file, "node_names", {"a", "b", "c"});
    write_names(file, "track_names", tracks);
    const hid_t storage = H5Pcreate(H5P_DATASET_CREATE);
    H5Pset_chunk(storage, 4, chunk.data());
    const Sizes unlimited(4, H5S_UNLIMITED);
    const hid_t space = H5Screate_simple(4, shape.data(), unlimited.data());
    const hid_t array = H5Dcreate2(file, "tracks", H5T_NATIVE_DOUBLE, space, 0, storage, 0);
    std::vector<double> values(100);
    std::iota(values.begin(), values.end(), 1);
    if (std::ranges::max(shape) < 5 && std::ranges::max(chunk) < 5) {
      H5Dwrite(array, H5T_NATIVE_DOUBLE, H5S_ALL, H5S_ALL, 0, values.data());
    }
    if (!dims.empty()) {
      const hid_t text = H5Tcreate(H5T_STRING, dims.size());
      const hid_t attribute = H5Acreate2(array, "dims", text, H5Screate(H5S_SCALAR), 0, 0);
      H5Awrite(attribute, text, dims.data());
      H5Aclose(attribute);
    }
    H5Dclose(array);
    H5Fclose(file);
    return folder / "sleap.h5";
  }

  std::string fault_of(const std::filesystem::path& file) {
    return test::error_of([&] { return read(file, 0); });
  }
};

TEST_F(Hdf5Tracks, DeepLabCutIsReadInBothOfPandasLayouts) {
  for (const std::string layout : {"table", "fixed"}) {
    EXPECT_THAT(read(of_pandas(layout + ".h5"), 1),
                ElementsAre("5 1 Öhr 1 2 0.5", "5 1 鼻 4 5 0.5", "6 1 鼻 10 11 0.5"));
    EXPECT_THAT(read(of_pandas(layout + "-two.h5"), 0),
                ElementsAre("5 0 ä:ear 1 2 0.5", "5 0 b:ear 4 5 0.5", "6 0 b:ear 10 11 0.5"));
    EXPECT_TRUE(looks_like_observations(of_pandas(layout + ".h5")));
  }
}

TEST_F(Hdf5Tracks, SleapIsReadInEveryOrderOfItsAxes) {
  const auto of_last_point = [](const char* values) {
    return testing::AllOf(testing::SizeIs(2 * 3 * 4), testing::Contains(values));
  };
  EXPECT_THAT(read(write_sleap({2, 2, 3, 4}, {1, 1, 2, 3}, {"m", "f"}), 0),
              of_last_point("3 0 f:c 36 48 1"));
  EXPECT_THAT(read(write_sleap({4, 3, 2, 2}, {3, 2, 2, 2}, {"m", "f"}), 0),
              of_last_point("3 0 f:c 46 48 1"));
  EXPECT_THAT(
      read(write_sleap({4, 2, 3, 2}, {4, 2, 3, 2}, {"m", "f"}, R"(["frame","track","node","xy"])"),
           0),
      of_last_point("3 0 f:c 47 48 1"));
  EXPECT_THAT(read(write_sleap({1, 2, 3, 1}, {1, 2, 3, 1}, {}), 0),
              ElementsAre("0 0 a 1 4 1", "0 0 b 2 5 1", "0 0 c 3 6 1"));
}

TEST_F(Hdf5Tracks, DeclaredSizesAreRefusedAndWhatWasNeverStoredIsMissing) {
  EXPECT_THAT(fault_of(write_sleap({1, 2, 3, 100'000'000'000}, {1, 2, 3, 1000}, {"m"})),
              HasSubstr("100000000000 rows or frames"));
  EXPECT_THAT(fault_of(write_sleap({0, 2, 3, 100'000'000'000}, {1, 2, 3, 1000}, {})),
              HasSubstr("no track"));
  EXPECT_THAT(fault_of(write_sleap({1, 2, 3, 4}, {1, 2, 3, 10'000'000}, {"m"})),
              HasSubstr("chunks of 480 MB"));
  EXPECT_THAT(read(write_sleap({1, 2, 3, 1000}, {1, 2, 3, 100}, {"m"}), 0), testing::IsEmpty());
}

TEST_F(Hdf5Tracks, AFileThatIsCutAnywhereIsRefusedInSilence) {
  testing::internal::CaptureStderr();
  for (const char* name : {"table.h5", "fixed.h5"}) {
    const std::string whole = read_file(of_pandas(name));
    for (std::size_t size = 8; size < whole.size(); size += 211) {
      EXPECT_THAT(fault_of(folder.write("cut.h5", whole.substr(0, size))),
                  HasSubstr("cut.h5: the HDF5 file is damaged"));
    }
  }
  EXPECT_EQ(testing::internal::GetCapturedStderr(), "");
}

TEST_F(Hdf5Tracks, TheProgramsOwnErrorHandlerHearsOnlyItsOwnErrors) {
  H5E_auto2_t usual = nullptr;
  void* usual_data = nullptr;
  H5Eget_auto2(H5E_DEFAULT, &usual, &usual_data);
  int heard = 0;
  H5Eset_auto2(
      H5E_DEFAULT, [](hid_t, void* count) { return ++*static_cast<int*>(count); }, &heard);

  EXPECT_THAT(read(of_pandas("fixed.h5"), 0), testing::SizeIs(3));  // It asks for what is absent.
  EXPECT_THAT(fault_of(folder.write("cut.h5", "\x89HDF")), HasSubstr("damaged"));
  EXPECT_EQ(heard, 0);
  H5Fclose(-1);
  EXPECT_EQ(heard, 1);

  H5Eset_auto2(H5E_DEFAULT, usual, usual_data);
}

TEST(Pickle, GivesTuplesOfTextsAndRunsNothing) {
  using Texts = std::vector<std::string>;
  EXPECT_THAT(unpickle_tuples("(lp0\n(Va\np1\nV\\u005c\xe4\ntp2\na(g1\nVb\ntp3\na.").value(),
              ElementsAre(Texts{"a", "\\ä"}, Texts{"a", "b"}));
  for (const char* other : {"", "(lp0\n(Va", "g7\n.", "a.", "t.", "cos\nsystem\n(Vls\ntR."}) {
    EXPECT_FALSE(unpickle_tuples(other)) << other;
  }
}

}  // namespace
}  // namespace recto
