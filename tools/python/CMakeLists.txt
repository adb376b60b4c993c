# `klab worker` as a library, for Python variants. It uses no part of Python.
add_library(klab_worker_library MODULE worker_entry.cpp)
set_target_properties(klab_worker_library PROPERTIES OUTPUT_NAME klab_worker)
target_link_libraries(klab_worker_library PRIVATE klab_worker nlohmann_json::nlohmann_json)
target_link_options(klab_worker_library PRIVATE LINKER:--exclude-libs,ALL,--no-undefined)
klab_own_code(klab_worker_library)
add_dependencies(klab klab_worker_library)
