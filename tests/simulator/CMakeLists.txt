# The sources of kernels/cuda, compiled by the ordinary compiler against a double of CUDA's runtime
# and of nvJPEG. Nothing here is installed.
file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_library(recto_simulator STATIC ${sources})
recto_compile_by_folder(recto_simulator ${sources})
target_include_directories(recto_simulator PUBLIC ${PROJECT_SOURCE_DIR} include)
target_link_libraries(recto_simulator PRIVATE PkgConfig::codecs Threads::Threads)
target_link_options(recto_simulator INTERFACE LINKER:--wrap=dlopen,--wrap=dlsym,-z,now)
# Its fibres switch stacks behind the sanitizers' backs.
target_compile_options(recto_simulator PRIVATE -fno-sanitize=all)

# recto_simulated_sources(<target> <source>...)
#
# A kernel traps at a misaligned access, and its integers wrap, as on a card.
function(recto_simulated_sources target)
  target_sources(${target} PRIVATE ${ARGN})
  list(FILTER ARGN INCLUDE REGEX "[.]cu$")
  if(ARGN)
    set_source_files_properties(${ARGN} PROPERTIES LANGUAGE CXX COMPILE_OPTIONS
      "-fno-sanitize=all;-fsanitize=alignment;-fsanitize-undefined-trap-on-error;-fwrapv;-fno-strict-aliasing")
  endif()
endfunction()

function(recto_simulated_device target)
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS
    ${PROJECT_SOURCE_DIR}/kernels/cuda/*.cpp ${PROJECT_SOURCE_DIR}/kernels/cuda/*.cu)
  add_library(${target} STATIC)
  recto_simulated_sources(${target} ${sources})
  target_link_libraries(${target} PUBLIC recto_simulator)
endfunction()

# recto_simulated_program(<target> <device> <objects or sources>...)
function(recto_simulated_program target device)
  add_executable(${target} ${ARGN})
  set_target_properties(${target} PROPERTIES RECTO_DEVICE ${device} LINKER_LANGUAGE CXX)
  target_link_libraries(${target} PRIVATE recto_cli)
endfunction()

recto_simulated_device(recto_simulated_card)
recto_simulated_program(recto-simulated recto_simulated_card $<TARGET_OBJECTS:recto>)
