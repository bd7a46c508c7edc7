# The workloads that the benchmarks, the demo and the whole-program tests run. They share no code with sublet,
# so a fault in the product cannot hide in the instrument that measures it.
find_package(fmt REQUIRED)
find_package(Threads REQUIRED)

add_library(workload_flags STATIC workloads/flags.cpp)
target_compile_features(workload_flags PUBLIC cxx_std_23)
target_link_libraries(workload_flags PUBLIC fmt::fmt Threads::Threads)

set(workloads spin grow redis_load)
if(SUBLET_BENCHMARKS)
  list(APPEND workloads read_floor)
endif()
foreach(workload IN LISTS workloads)
  string(REPLACE "_" "-" program "sublet-${workload}")
  add_executable(${program} workloads/${workload}.cpp)
  target_link_libraries(${program} PRIVATE workload_flags)
  set_target_properties(${program} PROPERTIES RUNTIME_OUTPUT_DIRECTORY "${CMAKE_BINARY_DIR}/bench")
endforeach()
