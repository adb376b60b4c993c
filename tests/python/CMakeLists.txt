# The klab package, Python variants and the wheel. Each file is one pytest process.
function(klab_python_test name file)
  add_test(NAME python.${name} COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/run ${CMAKE_CURRENT_SOURCE_DIR}/${file})
  set_tests_properties(
    python.${name}
    PROPERTIES LABELS python TIMEOUT 600 SKIP_REGULAR_EXPRESSION "(^|[^,] |\n)[0-9]+ skipped in" ${KLAB_TEST_PYTHON} ${ARGN}
               ENVIRONMENT "KLAB=$<TARGET_FILE:klab>;KLAB_REQUIRE_GPU=$<BOOL:${KLAB_REQUIRE_GPU}>")
endfunction()

if(KLAB_CPU)
  klab_python_test(package test_package.py)
  klab_python_test(variants test_variants.py)
  klab_python_test(wheel test_wheel.py)
endif()
klab_python_test(libraries/cuda test_libraries.py RESOURCE_LOCK gpu)
