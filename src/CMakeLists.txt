find_package(fmt REQUIRED)
find_package(spdlog REQUIRED)
find_package(nlohmann_json REQUIRED)
find_package(CLI11 REQUIRED)
find_package(CURL REQUIRED)
find_package(EXPAT REQUIRED)
find_package(OpenSSL REQUIRED)
find_package(prometheus-cpp REQUIRED)
find_package(simdjson REQUIRED)
find_package(SQLite3 REQUIRED)
find_package(Threads REQUIRED)
find_package(PkgConfig REQUIRED)
pkg_check_modules(libevent REQUIRED IMPORTED_TARGET libevent_core libevent_extra)
pkg_check_modules(libsystemd REQUIRED IMPORTED_TARGET libsystemd)
pkg_check_modules(ncurses REQUIRED IMPORTED_TARGET ncursesw)
# g++ implies its feature macros, and given outright they would void the precompiled headers.
set_property(TARGET PkgConfig::ncurses PROPERTY INTERFACE_COMPILE_OPTIONS)
pkg_check_modules(libyaml REQUIRED IMPORTED_TARGET yaml-0.1)

# The libraries' headers that nearly every file reads are compiled once. Ours are not, which would undo the layers.
# So a file that lacks one of these includes still builds, and only scripts/lint finds that.
set(common_headers algorithm array chrono cmath deque expected functional map memory mutex optional set span string
                   string_view thread unordered_map variant vector fmt/core.h)
list(TRANSFORM common_headers REPLACE ".+" "<\\0>")
file(CONFIGURE OUTPUT common_headers.cpp CONTENT "")
add_library(common_headers OBJECT ${CMAKE_CURRENT_BINARY_DIR}/common_headers.cpp)
target_precompile_headers(common_headers PRIVATE ${common_headers})
target_link_libraries(common_headers PRIVATE fmt::fmt)

# src/ is on no include path. Each layer exports a folder that holds only a link to itself,
# so including a layer that is not listed under USES fails to compile.
function(add_layer folder)
  cmake_parse_arguments(PARSE_ARGV 1 layer "" "WITHOUT" "USES;LIBRARIES;APART")
  string(REPLACE "/" "_" name ${folder})
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS ${folder}/*.cpp)
  list(FILTER sources EXCLUDE REGEX "/src/${folder}/(main\\.cpp$|${layer_WITHOUT}/)")
  set(exported ${CMAKE_BINARY_DIR}/layers/${name})
  cmake_path(GET folder PARENT_PATH parent)
  file(MAKE_DIRECTORY ${exported}/${parent})
  file(CREATE_LINK ${CMAKE_CURRENT_SOURCE_DIR}/${folder} ${exported}/${folder} SYMBOLIC)
  add_library(${name} STATIC ${sources})
  group_into_units(${name} "${sources}" ${layer_APART})
  target_precompile_headers(${name} REUSE_FROM common_headers)
  target_include_directories(${name} PUBLIC ${exported})
  target_link_libraries(${name} PUBLIC ${layer_USES} PRIVATE ${layer_LIBRARIES})
endfunction()

# pkg-config would add a second copy of libevent along with event_openssl.
add_layer(base USES fmt::fmt LIBRARIES spdlog::spdlog PkgConfig::libevent event_openssl OpenSSL::SSL Threads::Threads
                                        prometheus-cpp::core)
add_layer(syntax USES base LIBRARIES PkgConfig::libyaml nlohmann_json::nlohmann_json simdjson::simdjson EXPAT::EXPAT)
add_layer(model USES base)
add_layer(numa USES model)
add_layer(rollout USES model)
add_layer(strategies APART strategies eviction USES numa syntax)
add_layer(objects USES model syntax)
add_layer(policy APART foreign USES strategies rollout objects)
add_layer(kernel USES model LIBRARIES PkgConfig::libsystemd)
add_layer(kube USES objects LIBRARIES CURL::libcurl OpenSSL::Crypto)
add_layer(nri USES model)  # protozero is all headers.
add_layer(prom USES kube)
add_layer(state USES kernel LIBRARIES SQLite::SQLite3)
add_layer(agent USES policy state prom)
add_layer(host USES agent)
add_layer(cluster USES agent nri)
add_layer(offline USES policy)
add_layer(descheduler/plan USES objects)
add_layer(descheduler WITHOUT plan APART readers USES descheduler_plan prom LIBRARIES prometheus-cpp::core)
add_layer(controller USES policy kube LIBRARIES prometheus-cpp::core)
add_layer(cli APART top output USES host cluster offline descheduler controller LIBRARIES CLI11::CLI11 PkgConfig::ncurses)
# The binary's code is much of an agent's resident memory, and these layers run seldom.
if(CMAKE_BUILD_TYPE STREQUAL "Release")
  foreach(layer policy cli)
    target_compile_options(${layer} PRIVATE -Os)
    set_target_properties(${layer} PROPERTIES DISABLE_PRECOMPILE_HEADERS ON)  # Those are for -O2.
  endforeach()
endif()
target_compile_definitions(cli PRIVATE SUBLET_VERSION="${PROJECT_VERSION}")

add_executable(sublet cli/main.cpp)
# The linker keeps the first copy of each inline function, which must not be one that was built for size.
target_link_libraries(sublet PRIVATE $<TARGET_OBJECTS:strategies> $<TARGET_OBJECTS:offline> cli)
set_target_properties(sublet PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${CMAKE_BINARY_DIR})
