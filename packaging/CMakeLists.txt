# What `cmake --install` puts where. The .deb holds the same, under /usr.
include(GNUInstallDirs)

install(TARGETS sublet)
# kubectl finds a plugin, and what completes it, by these names.
foreach(name kubectl-sublet kubectl_complete-sublet)
  file(CREATE_LINK sublet ${CMAKE_CURRENT_BINARY_DIR}/${name} SYMBOLIC)
  install(FILES ${CMAKE_CURRENT_BINARY_DIR}/${name} TYPE BIN)
endforeach()

# The program writes its own man pages and completions.
set(described ${CMAKE_CURRENT_BINARY_DIR}/share)
set(bash ${described}/bash-completion/completions)
set(zsh ${described}/zsh/site-functions)
set(fish ${described}/fish/vendor_completions.d)
add_custom_command(
  OUTPUT described.stamp
  COMMAND ${CMAKE_COMMAND} -E rm -rf ${described}
  COMMAND ${CMAKE_COMMAND} -E make_directory ${described}/man/man1 ${bash} ${zsh} ${fish}
  COMMAND sublet manual ${described}/man/man1
  COMMAND sublet completion bash > ${bash}/sublet
  COMMAND sublet completion zsh > ${zsh}/_sublet
  COMMAND sublet completion fish > ${fish}/sublet.fish
  COMMAND ${CMAKE_COMMAND} -E touch described.stamp
  DEPENDS sublet
  COMMENT "Writing man pages and shell completions")
# Neither a program for another machine nor a sanitized one is sure to run here.
if(NOT CMAKE_CROSSCOMPILING AND NOT SUBLET_SANITIZE)
  add_custom_target(described ALL DEPENDS described.stamp)
  install(DIRECTORY ${described}/man/ TYPE MAN)
  install(DIRECTORY ${described}/bash-completion ${described}/zsh ${described}/fish TYPE DATA)
endif()

install(FILES ${PROJECT_SOURCE_DIR}/LICENSE ${PROJECT_SOURCE_DIR}/README.md ${PROJECT_SOURCE_DIR}/CHANGELOG.md TYPE DOC)
install(DIRECTORY ${PROJECT_SOURCE_DIR}/docs ${PROJECT_SOURCE_DIR}/examples TYPE DOC)

configure_file(install_unit.cmake.in install_unit.cmake @ONLY)
install(SCRIPT ${CMAKE_CURRENT_BINARY_DIR}/install_unit.cmake)
