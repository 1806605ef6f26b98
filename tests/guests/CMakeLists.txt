# Programs for the recorder to be a guest in. A sanitizer would stand in the way of their forks and limits.
set_directory_properties(PROPERTIES COMPILE_OPTIONS "-Wall;-Wextra" LINK_OPTIONS "")
add_library(second_library SHARED second_library.c)
add_executable(nvtx-host host.c)
target_link_libraries(second_library PRIVATE ${CMAKE_DL_LIBS})
target_link_libraries(nvtx-host PRIVATE second_library Threads::Threads ${CMAKE_DL_LIBS})
