// CUDA's own math functions, conversions with a rounding mode, and complex numbers.
#include <cuComplex.h>
#include <math_constants.h>

#include <cstdio>

__global__ void evaluate(float x, double y, int n) {
  printf("%.4f %.4f %.4f %.4f %.4f\n", erfinvf(x), normcdff(x), sinpif(x), cospif(x + 1), rcbrtf(x));
  printf("%.9f %.9f %.9f %.9f %.9f\n", erfinv(y), erfcinv(y / 1000), normcdfinv(y), rsqrt(y), norm3d(y, 1.0, 2.0));
  printf("%.3f %.3f %.3f %.3f\n", __powf(x, 2.5f), __log2f(x), __frcp_rn(x), exp10f(x));
  printf("%d %u %lld %d %d\n", __float2int_rz(-x * 9), __float2uint_ru(x), __double2ll_rd(-y), __double2int_rn(n + 0.5), __double2hiint(y));
  printf("%d %u %d\n", (int)(x * 1e20f), (unsigned)(-x * 10), __float2int_rn(CUDART_NAN_F * x));
  printf("%u %lld %.2f %.2f %d\n", min(n - 9, 3u), max(1LL << 40, (long long)n), max(x, y), min(x, CUDART_INF_F), abs(-n));
  int exponent;
  float whole, fraction = modff(x * 10 + 0.5f, &whole), mantissa = frexpf(x * 100, &exponent);
  printf("%.2f %.0f %.4f %d %ld %d\n", fraction, whole, mantissa, exponent, lroundf(x * 5), signbit(-x) != 0);
  cuFloatComplex z = cuCdivf(cuCmulf(make_cuFloatComplex(x, 2), make_cuFloatComplex(1, -1)), make_cuFloatComplex(0, 2));
  printf("%.4f %.4f %.4f\n", cuCrealf(z), cuCimagf(z), cuCabsf(z));
}

int main() {
  evaluate<<<1, 1>>>(0.3f, 0.85, 6);
  return cudaDeviceSynchronize();
}
