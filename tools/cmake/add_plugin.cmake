# klab_add_plugin(NAME source... [LIBRARIES library...] [CUDA_LIBRARIES library...] [SEPARABLE])
#
# Builds NAME.cpu.so and NAME.cuda.so, for the devices that klab has, as the targets NAME.cpu and
# NAME.cuda. SEPARABLE is for kernels that launch kernels. cuBLAS, cuSPARSE and the driver library
# are linked only into a plugin that calls them.
macro(klab_add_plugin)
  # A directory above klab's own, as with FetchContent, has no CUDA yet, and no function can enable it.
  if(KLAB_CUDA AND NOT klab_cuda_enabled)
    include(${KLAB_CMAKE_DIR}/cuda.cmake)
  endif()
  klab_add_plugin_targets(${ARGV})
endmacro()
set(KLAB_CMAKE_DIR ${CMAKE_CURRENT_LIST_DIR} CACHE INTERNAL "")
include(${KLAB_CMAKE_DIR}/plugin_flags.cmake)

function(klab_add_plugin_targets name)
  cmake_parse_arguments(PARSE_ARGV 1 arg SEPARABLE "" "LIBRARIES;CUDA_LIBRARIES")
  unset(kernels) # a function inherits its caller's variables
  unset(host_sources)
  unset(includes)
  unset(targets)
  foreach(source IN LISTS arg_UNPARSED_ARGUMENTS)
    cmake_path(ABSOLUTE_PATH source)
    if(source MATCHES "\\.cu$")
      list(APPEND kernels ${source})
      string(APPEND includes "#include \"${source}\"\n")
    else()
      list(APPEND host_sources ${source})
    endif()
  endforeach()

  if(KLAB_CPU)
    # A file has one language in a directory, so the C++ compiler reaches the kernels through this one.
    set(unit ${CMAKE_CURRENT_BINARY_DIR}/${name}.cu.cpp)
    file(CONFIGURE OUTPUT ${unit} CONTENT "@includes@" @ONLY)
    set_source_files_properties(${unit} PROPERTIES OBJECT_DEPENDS ${KLAB_CPU_COMPILE})
    add_library(${name}.cpu MODULE ${unit} ${host_sources})
    set_target_properties(${name}.cpu PROPERTIES CXX_COMPILER_LAUNCHER ${KLAB_CPU_COMPILE})
    target_compile_options(${name}.cpu PRIVATE ${KLAB_PLUGIN_CPU_FLAGS})
    target_link_libraries(${name}.cpu PRIVATE klab_emulator)
    if(TARGET klab-cpu-compile)
      add_dependencies(${name}.cpu klab-cpu-compile)
    endif()
    list(APPEND targets ${name}.cpu)
  endif()

  if(KLAB_CUDA)
    add_library(${name}.cuda MODULE ${kernels} ${host_sources})
    target_compile_options(${name}.cuda PRIVATE "$<$<COMPILE_LANGUAGE:CXX>:${KLAB_PLUGIN_HOST_FLAGS}>"
                           "$<$<COMPILE_LANGUAGE:CUDA>:--extended-lambda;${KLAB_PLUGIN_CUDA_FLAGS}>")
    set_target_properties(${name}.cuda PROPERTIES CUDA_SEPARABLE_COMPILATION ${arg_SEPARABLE}
                                                  CUDA_STANDARD ${KLAB_PLUGIN_STANDARD})
    list(TRANSFORM KLAB_PLUGIN_CUDA_LIBRARIES REPLACE "^cuda$" cuda_driver OUTPUT_VARIABLE libraries)
    list(TRANSFORM libraries REPLACE ".+" "$<TARGET_NAME_IF_EXISTS:CUDA::\\0>")
    target_link_libraries(${name}.cuda PRIVATE ${arg_CUDA_LIBRARIES} CUDA::cudart_static ${libraries})
    list(APPEND targets ${name}.cuda)
  endif()

  list(TRANSFORM KLAB_PLUGIN_LINK_FLAGS PREPEND LINKER: OUTPUT_VARIABLE link_flags)
  foreach(target IN LISTS targets)
    set_target_properties(${target} PROPERTIES PREFIX "" UNITY_BUILD OFF CXX_SCAN_FOR_MODULES OFF
                                               CXX_STANDARD ${KLAB_PLUGIN_STANDARD})
    target_link_libraries(${target} PRIVATE klab_sdk ${arg_LIBRARIES})
    target_link_options(${target} PRIVATE "$<HOST_LINK:${KLAB_PLUGIN_HOST_FLAGS};${link_flags}>")
    # A kernel's assert() is part of what is being checked.
    target_compile_options(${target} PRIVATE -UNDEBUG ${KLAB_PLUGIN_WARNINGS})
  endforeach()
  add_custom_target(${name}.plugin)
  add_dependencies(${name}.plugin ${targets})
  set_property(GLOBAL APPEND PROPERTY KLAB_PLUGIN_TARGETS ${targets})
endfunction()
