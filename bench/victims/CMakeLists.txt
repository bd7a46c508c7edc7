add_executable(sublet-victims simulation.cpp)
target_include_directories(sublet-victims PRIVATE ../workloads)
target_link_libraries(sublet-victims PRIVATE strategies workload_flags)
set_target_properties(sublet-victims PROPERTIES RUNTIME_OUTPUT_DIRECTORY "${CMAKE_BINARY_DIR}/bench")
