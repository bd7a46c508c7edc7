find_package(GTest REQUIRED)
find_package(rapidcheck REQUIRED)

# The fuzzer's targets replay their inputs here.
file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp ../fuzz/*.cpp)
add_executable(unit-tests ${sources})
# Several units, so that an edit recompiles few tests and no CPU waits for one long compile.
set_target_properties(unit-tests PROPERTIES UNITY_BUILD_BATCH_SIZE 11 RUNTIME_OUTPUT_DIRECTORY ${CMAKE_BINARY_DIR})
target_compile_options(unit-tests PRIVATE -Wno-subobject-linkage)
target_include_directories(unit-tests PRIVATE .)
target_precompile_headers(unit-tests PRIVATE <gtest/gtest.h> <rapidcheck.h> <chrono> <expected> <fmt/core.h>)
target_compile_definitions(unit-tests PRIVATE SUBLET_CHECKOUT="${PROJECT_SOURCE_DIR}")
target_link_libraries(unit-tests PRIVATE brute_force cli GTest::gtest_main rapidcheck)
