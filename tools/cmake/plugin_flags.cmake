# The one definition of how a plugin is built: for klab_add_plugin, in a checkout or an installation,
# and for the builds that klab starts itself (core/compiler/toolchain_config.hpp.in).

set(KLAB_PLUGIN_STANDARD 20 CACHE INTERNAL "")
set(KLAB_PLUGIN_HOST_FLAGS -fPIC -fvisibility=hidden -fopenmp -ffunction-sections -fdata-sections
                           CACHE INTERNAL "")
set(KLAB_PLUGIN_CPU_FLAGS -O2 ${KLAB_PLUGIN_HOST_FLAGS} ${KLAB_CPU_FLAGS} CACHE INTERNAL "")
string(REPLACE ";" "," klab_host_flags "${KLAB_PLUGIN_HOST_FLAGS}")
set(KLAB_PLUGIN_CUDA_FLAGS -O3 -lineinfo --expt-relaxed-constexpr -Xcompiler=${klab_host_flags}
                           CACHE INTERNAL "")
# --gc-sections drops a source's own main, with whatever only that needs from elsewhere.
# klab/streams.hpp explains --wrap.
set(KLAB_PLUGIN_LINK_FLAGS
    --gc-sections --as-needed --exclude-libs=ALL --wrap=cudaStreamCreateWithFlags
    --wrap=cudaStreamCreateWithPriority --wrap=cudaStreamDestroy CACHE INTERNAL "")
# With --as-needed, a plugin that does not call one of these loads without it.
set(KLAB_PLUGIN_CUDA_LIBRARIES cublas cusparse cuda CACHE INTERNAL "")
