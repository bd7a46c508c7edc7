# The unit tests use the brute-force search too, and unoptimised it would take them minutes.
add_library(brute_force STATIC brute_force.cpp)
target_compile_options(brute_force PRIVATE -O2)
target_include_directories(brute_force PUBLIC .)
target_link_libraries(brute_force PUBLIC model)

if(SUBLET_BENCHMARKS)
  add_executable(sublet-numa-admission admission.cpp)
  target_link_libraries(sublet-numa-admission PRIVATE brute_force numa)
  set_target_properties(sublet-numa-admission PROPERTIES RUNTIME_OUTPUT_DIRECTORY "${CMAKE_BINARY_DIR}/bench")
endif()
