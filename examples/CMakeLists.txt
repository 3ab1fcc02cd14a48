recto_module(recto_synthetic markers PUBLIC recto_calibration)
recto_module(recto_synthetic_scans scans PUBLIC recto_relief)

# The examples write the commented jobs of configs/, which are compiled in.
file(GLOB configs CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/configs/*.toml)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${configs})
set(entries "")
foreach(config ${configs})
  get_filename_component(name ${config} NAME_WE)
  file(READ ${config} text)
  string(APPEND entries "{\"${name}\", R\"toml(${text})toml\"},\n")
endforeach()
file(CONFIGURE OUTPUT ${PROJECT_BINARY_DIR}/generated/configs.inc CONTENT "@entries@" @ONLY)

recto_module(recto_examples . SOURCES *.cpp
  PUBLIC recto_synthetic recto_pipeline PRIVATE PkgConfig::codecs)
target_include_directories(recto_examples SYSTEM PRIVATE ${PROJECT_BINARY_DIR}/generated)
