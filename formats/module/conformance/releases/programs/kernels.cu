#define __global__ __attribute__((global))
#define __device__ __attribute__((device))
#define __shared__ __attribute__((shared))

struct Range { int low, high; };

template <class T> __device__ T clamp(T value, T low, T high) { return value < low ? low : value > high ? high : value; }

extern "C" __global__ __attribute__((launch_bounds(128)))
void blur(float *out, const float *in, const Range *ranges, unsigned *wraps) {
    __shared__ float row[128];
    int lane = __nvvm_read_ptx_sreg_tid_x();
    row[lane] = in[lane + 128 * __nvvm_read_ptx_sreg_ctaid_x()];
    __syncthreads();
    float sum = 0;
    for (int at = ranges[lane].low; at < ranges[lane].high; at++)
        sum += __nvvm_ex2_approx_f(-row[clamp(at, 0, 127)]);
    out[lane] = __builtin_sqrtf(sum) + __nvvm_bar0_popc(sum > 1);
    __nvvm_atom_inc_gen_ui(wraps, 9);
}
