// Seeded random programs that reach each kind of instruction and access that the engine generates.

const INTEGERS = ["a", "b", "c", "w", "u"];
const REALS = ["f", "d"];
const ELEMENTS = ["char", "unsigned char", "short", "unsigned short", "int", "long"];
const INDICES = ["x", "x + k", "x * 3 + 1", "x + 4001", "t.y * 70 + t.x", "t.y", "k", "b % 9000", "c & 255", "w & 8191", "9000 - x"];

export function randomProgram(seed: number) {
  let state = seed + 1;
  const below = (bound: number) => (state = (state * 48271) % 0x7fffffff) % bound;
  const pick = <T>(choices: T[]) => choices[below(choices.length)] as T;
  const word = (words: string) => pick(words.split(" "));
  const oneOf = (...makers: (() => string)[]) => pick(makers)();

  const integer = (depth: number): string => {
    if (depth === 0) return pick([...INTEGERS, ...INTEGERS, "x", "k", "n", word("1 3 -5 2147483647 4294967290u")]);
    const [part, arithmetic] = [() => integer(below(depth)), () => `(${part()} ${word("+ - * & | ^")} ${part()})`];
    return oneOf(
      arithmetic,
      arithmetic,
      () => `(${part()} ${word("<< >>")} ${word("1 5 31 (x&7) (k&15)")})`,
      () => `(${part()} ${word("/ %")} ${word("1 -1 2 7 1000u 65536 (x+1) n (a|1) (w|1)")})`,
      () => `(${part()} ${word("< <= == != > && ||")} ${part()})`,
      () => `(${real(depth - 1)} ${word("< <= == !=")} ${real(0)})`,
      () => `(${pick([...ELEMENTS, "unsigned", "unsigned long"])})${oneOf(part, () => real(depth - 1))}`,
      () => `(${part()} ? ${part()} : ${word("- ~")}(${part()}))`,
      () => `((const ${pick(ELEMENTS)} *)table)[${pick(INDICES)}]`,
    );
  };

  const real = (depth: number): string => {
    if (depth === 0) return pick([...REALS, ...REALS, word("0.37f 1.5 -0.0f 1e9f")]);
    const part = () => real(below(depth));
    return oneOf(
      () => `(${part()} ${word("+ - * /")} ${part()})`,
      () => `(${word("float double")})${oneOf(part, () => integer(depth - 1))}`,
      () => `${word("sqrtf sqrt fabsf fabs floorf ceil sinf -")}((${part()}))`,
      () => `(${integer(0)} & 1 ? ${part()} : ${part()})`,
      () => `${word("floats doubles")}[${pick(INDICES)}]`,
    );
  };

  const statements = (depth: number) => Array.from({ length: 2 + below(3) + depth }, () => statement(depth)).join("\n");
  const statement = (depth: number): string => {
    const plain = [
      () => `${pick(INTEGERS)} ${word("= += ^=")} ${integer(3)};`,
      () => `${pick(INTEGERS)} += ${integer(3)};`,
      () => `${pick(REALS)} ${word("= +=")} ${real(3)};`,
      () => `((${pick(ELEMENTS)} *)${word("out table")})[${pick(INDICES)}] = ${integer(2)};`,
      () => `ADD(out + (${integer(1)} & ${word("63 8191")}), b);`,
    ];
    if (depth === 0) return oneOf(...plain);
    return oneOf(
      ...plain,
      () => `if (${integer(2)} & 1) { ${statements(depth - 1)} } else { ${statement(0)} }`,
      () => `if (x % 97 < 80) { ${statements(depth - 1)} }`,
      () => `for (int j = 0, e = ${integer(1)} & 3; j < e; j++) { c += j; if (${integer(1)} & 4) ${word("break continue")}; ${statements(depth - 1)} }`,
    );
  };

  const body = `int a = x; unsigned b = x * 40503u; short c = n; long w = x - 20; unsigned long u = x * 0x9e3779b97f4a7c15;
    float f = x; double d = 0.1 * n;
    for (int k = 0; k < trips; k++) { ${statements(2)} }
    out[20000 + x] += a + b * 3 + c * 5 + w + (w >> 32) + u + (u >> 32) + (long)(f * 64) + (long)(d * 64);`;
  const parameters = "unsigned *out, int *table, float *floats, double *doubles, int n, int trips";
  return `#include <cstdio>
// A loop that uses an atomic's result may be a wait, and is never compiled.
#define ADD atomicAdd
__global__ void kernel(${parameters}) {
    uint3 t = threadIdx;
    int x = (blockIdx.x * blockDim.y + t.y) * blockDim.x + t.x;
    ${body}
}
#undef ADD
#define ADD(to, value) (*(to) += value)
void host(${parameters}, int x) {
    uint3 t = {3, 4, 0};
    ${body}
}
int main() {
    const int size = 30001;
    unsigned *out, sum = 0; int *table; float *floats; double *doubles;
    cudaMallocHost(&out, 4 * size), cudaMallocHost(&table, 4 * size);
    cudaMallocHost(&floats, 4 * size), cudaMallocHost(&doubles, 8 * size);
    for (int i = 0; i < size; i++) table[i] = i * i / 7, floats[i] = i * 0.25f, doubles[i] = 100.0 / (i + 1);
    kernel<<<70, 64>>>(out, table, floats, doubles, 11, 2);
    kernel<<<5, 333>>>(out, table, floats, doubles, 12, 3);
    kernel<<<9, dim3(32, 4)>>>(out, table, floats, doubles, 13, 2);
    kernel<<<9, dim3(16, 6)>>>(out, table, floats, doubles, 14, 2);
    kernel<<<3, 1>>>(out, table, floats, doubles, 15, 1000);
    printf("%s\\n", cudaGetErrorName(cudaDeviceSynchronize()));
    for (int x = 0; x < 3; x++) host(out, table, floats, doubles, 16, 600, x * 1000);
    for (int i = 0; i < size; i++) sum = sum * 31 + out[i] + 7 * table[i];
    printf("checksum %u\\n", sum);
}`;
}
