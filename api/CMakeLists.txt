# librecto.so is linked from the same objects as the program.
file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_library(recto_library SHARED ${sources})
recto_compile_by_folder(recto_library ${sources})
set(exports ${CMAKE_CURRENT_SOURCE_DIR}/exports.map)
set_target_properties(recto_library PROPERTIES
  OUTPUT_NAME recto EXPORT_NAME recto VERSION ${PROJECT_VERSION} SOVERSION 1
  LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR} LINK_DEPENDS ${exports})
target_compile_features(recto_library PUBLIC cxx_std_20)
target_include_directories(recto_library PRIVATE ${PROJECT_SOURCE_DIR})
target_link_libraries(recto_library PRIVATE recto_pipeline)
target_link_options(recto_library PRIVATE LINKER:--version-script=${exports} LINKER:--no-undefined)
