# The tests that need the simulated device, and those of kernels/ and gpu/ once more on it.
file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_library(simulated_checks OBJECT ${sources})
recto_compile_by_folder(simulated_checks ${sources})
recto_simulated_sources(simulated_checks strictness_test.cu)
target_compile_options(simulated_checks PRIVATE $<$<CONFIG:Release>:-O1>)
target_link_libraries(simulated_checks PRIVATE recto_simulator recto_test_support recto_pipeline)

function(simulated_test_program target device)
  recto_simulated_program(${target} ${device} ${ARGN} $<TARGET_OBJECTS:simulated_checks>
    $<TARGET_OBJECTS:test_kernels> $<TARGET_OBJECTS:test_gpu>)
  target_link_libraries(${target} PRIVATE recto_test_support GTest::gtest_main)
endfunction()

simulated_test_program(simulated_tests recto_simulated_card)
add_dependencies(simulated_tests recto recto-simulated)
set(on_device *Cuda*:SimulatedDevice.*:Faults.*:Sharing.*)
math(EXPR twice_the_timeout "2 * ${timeout}")
gtest_discover_tests(simulated_tests TEST_PREFIX simulated. TEST_FILTER ${on_device}:Programs.*
  DISCOVERY_MODE PRE_TEST DISCOVERY_TIMEOUT 60 PROPERTIES TIMEOUT ${twice_the_timeout})

if(RECTO_SANITIZE)
  target_compile_definitions(simulated_checks PRIVATE RECTO_SANITIZE)
  return()
endif()

recto_simulated_device(recto_covered_card)
target_compile_options(recto_covered_card PRIVATE --coverage -Og)
target_link_options(recto_covered_card INTERFACE --coverage)
# Its objects come first, so that the linker keeps their copies of inline functions.
simulated_test_program(simulated_covered recto_covered_card $<TARGET_OBJECTS:recto_covered_card>)
add_test(NAME simulated.coverage COMMAND /usr/bin/python3 -B ${CMAKE_CURRENT_SOURCE_DIR}/coverage.py
  $<TARGET_FILE:simulated_covered> --gtest_filter=${on_device}-*RealPhotos*)

# A mutant is the same program with one fault put into one source. The named tests must then fail.
function(mutant name source sound spoilt tests)
  set(original ${PROJECT_SOURCE_DIR}/kernels/cuda/${source})
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${original})
  file(READ ${original} text)
  string(REPLACE "${sound}" "${spoilt}" mutated "${text}")
  if(mutated STREQUAL text)
    message(FATAL_ERROR "The mutant ${name} finds nothing to change in ${source}")
  endif()
  set(copy ${CMAKE_CURRENT_BINARY_DIR}/${name}/${source})
  file(CONFIGURE OUTPUT ${copy} CONTENT "@mutated@" @ONLY)
  # Its object comes first, so the linker leaves the sound one in the library.
  simulated_test_program(mutant_${name} recto_simulated_card)
  recto_simulated_sources(mutant_${name} ${copy})
  # It may well crash afterwards, which the shell hides from ctest.
  add_test(NAME simulated.mutant.${name}
    COMMAND sh -c [["$@" || true]] sh $<TARGET_FILE:mutant_${name}> --gtest_filter=${tests})
  set_tests_properties(simulated.mutant.${name} PROPERTIES PASS_REGULAR_EXPRESSION ": Failure" TIMEOUT 300)
endfunction()

mutant(no_wait bus.cpp "copied.wait();\n  empty(stages_[1 - turn_])" "used = 0;\n  empty(stages_[1 - turn_])"
  *WarpFilter.Agrees*Cuda)
mutant(no_wait_for_stage bus.cpp "copied.wait();\n    empty" "used = 0;\n    empty" *CopiesEveryPixel*Cuda)
mutant(no_wait_for_hardware nvjpeg/hardware_decoder.cpp "cudaStreamSynchronize(stream_.get())" cudaSuccess
  CudaRectify.TheHardware*)
mutant(short_copy jpeg/kernel_decoder.cpp "coded.data(), coded.size()" "coded.data(), coded.size() - 1"
  CudaDecoder.GivesLibjpegsPixels*)
mutant(no_barrier jpeg/unstuffing.cu "__syncthreads();" "" CudaDecoder.GivesLibjpegsPixels*)
mutant(no_warp_barrier warp_kernel.cu "__syncwarp();" "" *WarpFilter.Agrees*Cuda)

recto_simulated_program(simulated_codec_alone recto_simulated_card $<TARGET_OBJECTS:bench_gpu_codec_alone>)
add_test(NAME simulated.gpu-check COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/rehearse-gpu-check ${PROJECT_BINARY_DIR})
# They are the longest, so they start first.
set_tests_properties(simulated.coverage simulated.gpu-check PROPERTIES TIMEOUT 1200 COST 1000)
