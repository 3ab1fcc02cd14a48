# A program for each family of parsers, for scripts/fuzz.
function(recto_fuzzers folder library)
  foreach(family ${ARGN})
    add_executable(fuzz_${family} entry.cpp ${folder}/${family}.cpp)
    target_compile_definitions(fuzz_${family} PRIVATE RECTO_FAMILY=${family})
    target_include_directories(fuzz_${family} PRIVATE ${PROJECT_SOURCE_DIR})
    target_link_libraries(fuzz_${family} PRIVATE ${library})
    target_link_options(fuzz_${family} PRIVATE -fsanitize=fuzzer)
  endforeach()
endfunction()

recto_fuzzers(host recto_io cameras cloud colmap control mesh observations photo table trajectories)
recto_fuzzers(pipeline recto_pipeline job)
