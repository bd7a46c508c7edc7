add_executable(kube-probe kube_probe.cpp)
target_link_libraries(kube-probe PRIVATE kube)
target_precompile_headers(kube-probe REUSE_FROM common_headers)
set_target_properties(kube-probe PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${CMAKE_BINARY_DIR})

add_library(fault-shim MODULE fault_shim.cpp)
target_compile_options(fault-shim PRIVATE -fno-sanitize=all)
target_link_options(fault-shim PRIVATE -fno-sanitize=all)
set_target_properties(fault-shim PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${CMAKE_BINARY_DIR} PREFIX "")
