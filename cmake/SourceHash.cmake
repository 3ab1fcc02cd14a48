# cmake -DLIST=<a file of paths> -DOUTPUT=<a source file> -P SourceHash.cmake
# Defines source_hash() of pipeline/plan/version.hpp.
file(STRINGS ${LIST} sources ENCODING UTF-8)
foreach(source ${sources})
  file(SHA1 ${source} own)
  string(SHA1 hash "${hash}${own}")
endforeach()
string(SUBSTRING ${hash} 0 16 hash)
file(WRITE ${OUTPUT} "#include \"pipeline/plan/version.hpp\"\n"
  "std::uint64_t recto::source_hash() { return 0x${hash}U; }\n")
