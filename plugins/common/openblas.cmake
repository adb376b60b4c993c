# Defines BLAS::BLAS, for a reference that calls CBLAS.
set(BLA_VENDOR OpenBLAS)
find_package(BLAS REQUIRED)
find_path(KLAB_CBLAS_INCLUDE cblas.h PATH_SUFFIXES openblas REQUIRED)
target_include_directories(BLAS::BLAS INTERFACE ${KLAB_CBLAS_INCLUDE})
