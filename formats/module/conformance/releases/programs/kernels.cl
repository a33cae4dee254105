#pragma OPENCL EXTENSION cl_khr_fp16 : enable

typedef struct { float4 position; half mass; int kind; } body;

#ifdef __AMDGPU__
#define LANE __builtin_amdgcn_workitem_id_x()
#define WAIT() __builtin_amdgcn_s_barrier()
#else
#define LANE __nvvm_read_ptx_sreg_tid_x()
#define WAIT() __syncthreads()
#endif

static float weight(const float *pair) { return __builtin_fabsf(pair[0]) * __builtin_fmaxf(pair[1], 1); }

__attribute__((reqd_work_group_size(64, 1, 1)))
kernel void pull(global body *bodies, global const half *scales, local float *partial, global int *count) {
    int lane = LANE;
    float pair[2] = {bodies[lane].position.y, bodies[lane].mass * scales[lane]};
    partial[lane] = -weight(pair);
    WAIT();
    for (int step = 1; step < bodies[0].kind; step *= 2)
        bodies[lane].position.x += partial[lane ^ step];
    if (__builtin_isnan(partial[0]))
        __sync_fetch_and_add(count, 1);
}
