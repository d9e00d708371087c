// Names from the CUDA toolkit that are not simulated, so that using one says so.
#pragma once

#define __SL_UNAVAILABLE(what) __attribute__((unavailable(what)))
#define __SL_TEXTURES __SL_UNAVAILABLE("texture and surface memory")

template <class T, int Dimensions = 1, int Mode = 0> struct __SL_TEXTURES texture {};
__SL_TEXTURES typedef int cudaTextureObject_t, cudaSurfaceObject_t, cudaResourceDesc, cudaTextureDesc,
    cudaChannelFormatDesc;
__SL_TEXTURES int cudaCreateTextureObject(...), cudaDestroyTextureObject(...), cudaCreateSurfaceObject(...),
    cudaBindTexture(...), cudaBindTexture2D(...), cudaBindTextureToArray(...), cudaUnbindTexture(...),
    cudaMallocArray(...), cudaMalloc3DArray(...), cudaFreeArray(...), cudaMemcpyToArray(...), cudaMemcpy2DToArray(...);

#define __SL_TEXTURE_ACCESS(name) template <class T = float> __SL_TEXTURES T name(...);
__SL_TEXTURE_ACCESS(tex1D) __SL_TEXTURE_ACCESS(tex1Dfetch) __SL_TEXTURE_ACCESS(tex2D) __SL_TEXTURE_ACCESS(tex3D)
__SL_TEXTURE_ACCESS(tex2DLayered) __SL_TEXTURE_ACCESS(texCubemap) __SL_TEXTURE_ACCESS(surf2Dread)
__SL_TEXTURE_ACCESS(surf2Dwrite) __SL_TEXTURE_ACCESS(cudaCreateChannelDesc)

__SL_UNAVAILABLE("half-precision arithmetic") typedef short __half, __half2, __nv_bfloat16;
__SL_UNAVAILABLE("half-precision arithmetic") int __float2half(...), __half2float(...);
__SL_UNAVAILABLE("arithmetic with directed rounding") int __fadd_rd(...), __fadd_ru(...), __fadd_rz(...),
    __fmul_rd(...), __fmul_ru(...), __fmul_rz(...), __dadd_rd(...), __dadd_ru(...), __dmul_rd(...), __dmul_ru(...);
__SL_UNAVAILABLE("running other processes") int popen(...);
