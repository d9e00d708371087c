// Thrust's algorithms, each on the host and on the device, and on more than one block's worth of elements.
#include <cstdio>
#include <iostream>
#include <iterator>
#include <list>
#include <thrust/adjacent_difference.h>
#include <thrust/binary_search.h>
#include <thrust/count.h>
#include <thrust/device_vector.h>
#include <thrust/equal.h>
#include <thrust/execution_policy.h>
#include <thrust/extrema.h>
#include <thrust/find.h>
#include <thrust/gather.h>
#include <thrust/host_vector.h>
#include <thrust/inner_product.h>
#include <thrust/iterator/constant_iterator.h>
#include <thrust/iterator/discard_iterator.h>
#include <thrust/iterator/transform_output_iterator.h>
#include <thrust/logical.h>
#include <thrust/merge.h>
#include <thrust/partition.h>
#include <thrust/random.h>
#include <thrust/remove.h>
#include <thrust/replace.h>
#include <thrust/reverse.h>
#include <thrust/scatter.h>
#include <thrust/sequence.h>
#include <thrust/set_operations.h>
#include <thrust/sort.h>
#include <thrust/tabulate.h>
#include <thrust/transform_scan.h>
#include <thrust/unique.h>
#include <thrust/universal_vector.h>
#include <thrust/zip_function.h>

using namespace thrust::placeholders;

struct Scramble { __host__ __device__ int operator()(int i) const { return i * 7919 % 211 - 100; } };
struct ByLastDigit { __host__ __device__ bool operator()(int a, int b) const { return (a + 100) % 10 < (b + 100) % 10; } };
struct Second { __host__ __device__ int operator()(int, int b) const { return b; } };
struct AddInto { __host__ __device__ void operator()(int a, int &b) const { b += a; } };

template <class It> void show(const char *what, It first, It last) {
    thrust::host_vector<int> all(first, last);
    unsigned digest = 0;
    for (int value : all) digest = digest * 31 + value;
    printf("%s: %zu, %u\n", what, all.size(), digest);
}

template <class Vector> void algorithms(int n) {
    Vector v(n), w(n), x(2 * n), index(n);
    auto b = v.begin(), e = v.end(), o = w.begin();
    auto reset = [&] { thrust::tabulate(b, e, Scramble()); };
    reset();
    auto both = thrust::minmax_element(b, e);
    printf("%d %d %d %d %d %d\n", (int)(both.first - b), (int)(both.second - b), (int)(thrust::find(b, e, 7) - b),
           (int)thrust::count(b, e, 7), thrust::inner_product(b, e, b, 1), thrust::reduce(b, e, -999, thrust::maximum<int>()));
    printf("%d %d %d\n", thrust::all_of(b, e, _1 > -101), thrust::any_of(b, e, _1 > 200), thrust::is_sorted(b, e));
    show("exclusive", o, thrust::exclusive_scan(b, e, o, 5));
    show("in order", o, thrust::inclusive_scan(b, e, o, Second()));
    show("transformed", o, thrust::transform_inclusive_scan(b, e, o, thrust::negate<int>(), thrust::plus<int>()));
    show("differences", o, thrust::adjacent_difference(b, e, o));
    show("two inputs", o, thrust::transform(b, e, o, o, 2 * _1 + _2));
    thrust::sequence(index.begin(), index.end(), n - 1, -1);
    show("gathered", o, thrust::gather(index.begin(), index.end(), b, o));
    thrust::replace_if(o, w.end(), _1 < 0, 9), thrust::reverse(o, w.end());
    thrust::scatter(o, w.end(), index.begin(), x.begin());
    show("scattered", x.begin(), x.begin() + n);
    thrust::for_each(thrust::make_zip_iterator(b, o), thrust::make_zip_iterator(e, w.end()), thrust::make_zip_function(AddInto()));
    show("zipped", o, w.end());
    show("removed", b, thrust::remove_if(b, e, _1 % 3 == 0));
    reset();
    show("chosen", b, thrust::stable_partition(b, e, _1 > 20));
    thrust::stable_sort(b, e, ByLastDigit());
    show("by digit", b, e);
    thrust::stable_sort_by_key(b, e, index.begin(), _1 > _2);
    show("places", index.begin(), index.end());
    auto pairs = thrust::make_zip_iterator(thrust::make_tuple(b, index.begin()));
    thrust::sort(pairs, pairs + n);
    show("pairs", index.begin(), index.end());
    show("by key", o, thrust::inclusive_scan_by_key(b, e, index.begin(), o));
    show("before, by key", o, thrust::exclusive_scan_by_key(b, e, index.begin(), o, 3));
    auto ends = thrust::reduce_by_key(b, e, thrust::make_constant_iterator(1), thrust::make_discard_iterator(),
                                      thrust::make_transform_output_iterator(o, _1 * 2));
    show("runs", o, ends.second.base());
    show("bounds", o, thrust::upper_bound(b, e, thrust::make_counting_iterator(-5), thrust::make_counting_iterator(5), o));
    printf("%d %d\n", (int)(thrust::lower_bound(b, e, 3) - b), thrust::binary_search(b, e, 500));
    thrust::sequence(o, w.end(), -50, 2);
    show("merged", x.begin(), thrust::merge(b, e, o, w.end(), x.begin()));
    show("union", x.begin(), thrust::set_union(b, e, o, w.end(), x.begin()));
    show("common", x.begin(), thrust::set_intersection(b, e, o, w.end(), x.begin()));
    show("unique", b, thrust::unique(b, e));
}

__global__ void sort_in_a_thread(int *values) {
    thrust::sort(thrust::seq, values, values + 4);
    values[4] = thrust::reduce(thrust::seq, values, values + 4);
}

template <class Vector> void print(const Vector &values) {
    thrust::copy(values.begin(), values.end(), std::ostream_iterator<float>(std::cout, " "));
    std::cout << "\n";
}

int main() {
    algorithms<thrust::host_vector<int>>(37);
    for (int n : {37, 4500}) algorithms<thrust::device_vector<int>>(n);

    std::list<int> list = {5, 3, 9, 1, 0};
    thrust::device_vector<int> v(list.begin(), list.end());
    sort_in_a_thread<<<1, 1>>>(v.data().get());
    v.push_back(4), v.insert(v.begin() + 1, 2, 8), v.erase(v.begin()), v[0] += v[2], v.resize(9, -1);
    std::cout << v.front() << " " << v.capacity() << " " << (v == thrust::host_vector<int>(v)) << "\n";
    thrust::universal_vector<float> real = v;
    real[1] = -0.5f;
    thrust::sort(real.rbegin(), real.rend());
    print(v), print(real);
    thrust::sort(real.begin(), real.end()), print(real);

    thrust::default_random_engine engine(7);
    engine.discard(1000);
    thrust::uniform_int_distribution<int> dice(1, 6000);
    thrust::uniform_real_distribution<float> uniform(-1, 1);
    thrust::normal_distribution<double> normal(1, 2);
    for (int i = 0; i < 3; i++) printf("%d ", dice(engine)), printf("%.5f ", uniform(engine)), printf("%.5f\n", normal(engine));
    try {
        thrust::device_vector<char> huge(1ULL << 42);
    } catch (std::bad_alloc &) {
        puts("no room");
    }
}
