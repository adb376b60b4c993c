include(../common/openblas.cmake)
klab_add_plugin(sgemm ${sources} LIBRARIES BLAS::BLAS)
