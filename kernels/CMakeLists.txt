recto_module(recto_shared shared)

recto_module(recto_cpu cpu PUBLIC recto_shared PRIVATE PkgConfig::highway TBB::tbb)
target_compile_options(recto_cpu PRIVATE
  $<$<CONFIG:Release>:-O3> -fno-trapping-math -fno-math-errno -ffp-contract=fast -Wno-psabi)
# On x86-64 that leaves AVX-512, AVX2, SSE4 and plain code, of which the best is chosen at run time.
target_compile_definitions(recto_cpu PRIVATE
  "HWY_DISABLED_TARGETS=(HWY_AVX3_DL|HWY_SSSE3|HWY_SVE|HWY_SVE2|HWY_SVE_256|HWY_SVE2_128)")

if(RECTO_HAS_CUDA)
  set(sources cuda/*.cpp cuda/*.cu cuda/jpeg/*.cpp cuda/jpeg/*.cu)
  # A toolkit may lack nvJPEG; scripts/install-cuda-libraries then puts it in the build folder.
  find_path(NVJPEG_INCLUDE_DIR nvjpeg.h HINTS ${CMAKE_CUDA_TOOLKIT_INCLUDE_DIRECTORIES}
    ${PROJECT_BINARY_DIR}/cuda-libraries/targets/${CMAKE_SYSTEM_PROCESSOR}-linux/include)
  if(NVJPEG_INCLUDE_DIR)
    recto_module(recto_card cuda SOURCES ${sources} cuda/nvjpeg/*.cpp
      PUBLIC recto_shared PRIVATE ${CMAKE_DL_LIBS})
    target_include_directories(recto_card SYSTEM PRIVATE ${NVJPEG_INCLUDE_DIR})
    # The program looks for the library beside itself too.
    file(GLOB nvjpeg ${NVJPEG_INCLUDE_DIR}/../lib/libnvjpeg.so.?? ${NVJPEG_INCLUDE_DIR}/../lib64/libnvjpeg.so.??)
    foreach(library ${nvjpeg})
      get_filename_component(name ${library} NAME)
      file(COPY_FILE ${library} ${PROJECT_BINARY_DIR}/${name} ONLY_IF_DIFFERENT)
    endforeach()
  else()
    message(STATUS "recto: nvJPEG was not found, so JPEGs are encoded on the CPU")
    recto_module(recto_card cuda SOURCES ${sources} absent/nvjpeg.cpp PUBLIC recto_shared)
  endif()
  target_include_directories(recto_card SYSTEM PRIVATE ${CMAKE_CUDA_TOOLKIT_INCLUDE_DIRECTORIES})
  target_compile_options(recto_card PRIVATE $<$<COMPILE_LANGUAGE:CUDA>:--resource-usage>)
else()
  recto_module(recto_card cuda SOURCES absent/*.cpp cuda/profiler_range.cpp PUBLIC recto_shared)
endif()

# A program gets the simulated device by naming its library in the property RECTO_DEVICE.
add_library(recto_cuda INTERFACE)
set(chosen $<TARGET_PROPERTY:RECTO_DEVICE>)
target_link_libraries(recto_cuda INTERFACE $<IF:$<BOOL:${chosen}>,${chosen},recto_card>)
