include(../common/openblas.cmake)
klab_add_plugin(gemm_bf16 ${sources} LIBRARIES BLAS::BLAS)

# wgmma exists only in sm_90a. Later GPUs cannot run that, so they keep the PTX for 9.0.
if(KLAB_CUDA)
  set(architectures ${CMAKE_CUDA_ARCHITECTURES})
  list(TRANSFORM architectures REPLACE "^90-real$" 90a-real)
  list(TRANSFORM architectures REPLACE "^90$" "90a-real;90-virtual")
  set_target_properties(gemm_bf16.cuda PROPERTIES CUDA_ARCHITECTURES "${architectures}")
endif()
