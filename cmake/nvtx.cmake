# NVIDIA's NVTX headers: from `scripts/fetch-nvtx`, from the nvidia-nvtx package of a pip build, or from a CUDA toolkit.
if(SPARKPROF_NVTX)
  find_path(NVTX_INCLUDE_DIR nvtx3/nvToolsExt.h
            HINTS ${PROJECT_SOURCE_DIR}/build/nvtx ENV CUDA_HOME ENV CUDA_PATH PATHS /usr/local/cuda
            PATH_SUFFIXES include nvidia/cu13/include nvidia/nvtx/include)
endif()
if(SPARKPROF_NVTX AND NVTX_INCLUDE_DIR)
  include_directories(SYSTEM ${NVTX_INCLUDE_DIR})
  set_source_files_properties(src/base/trace.c PROPERTIES COMPILE_DEFINITIONS SPARKPROF_NVTX)
elseif(SPARKPROF_NVTX STREQUAL AUTO)
  message(NOTICE "No NVTX headers were found, so this sparkprof has no ranges of its own; all else works. "
                 "scripts/fetch-nvtx gets them.")
elseif(SPARKPROF_NVTX)
  message(FATAL_ERROR "No NVTX headers were found. Run scripts/fetch-nvtx, or set CUDA_HOME or NVTX_INCLUDE_DIR.")
endif()
